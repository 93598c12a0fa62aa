<corpus><body><s id="s7"><graph><terminals>
<t id="a" word="Cats" lemma="cat" pos="N" morph="Pl" animate="yes"></t>
<t id="b" word="left" lemma="leave" pos="V" morph="--"/></terminals><nonterminals>
<nt id="v" cat="VP"><edge label="HD" idref="b"/><secedge label="XX" idref="s"/></nt>
<nt id="s" cat="S"><edge label="SB" idref="a"/><edge label="OC" idref="v"/></nt>
</nonterminals></graph></s></body></corpus>