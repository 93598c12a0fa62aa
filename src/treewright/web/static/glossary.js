// What labels mean. Categories and tags come from the model's scheme; these marks are the Penn
// Treebank's, which most others follow.

import { state } from "./state.js";

export const FUNCTION_TAGS = {
  SBJ: "subject",
  PRD: "predicate that is no verb phrase",
  LGS: "the doer in a passive",
  DTV: "recipient, with “to”",
  BNF: "beneficiary, with “for”",
  PUT: "the place that “put” requires",
  CLR: "closely tied to the verb",
  TPC: "moved to the front",
  VOC: "the person addressed",
  NOM: "clause used as a noun phrase",
  ADV: "used as an adverb",
  TMP: "time",
  LOC: "place",
  DIR: "direction",
  MNR: "manner",
  PRP: "purpose or reason",
  EXT: "extent",
  IMP: "imperative",
  CLF: "cleft, as in “it was she who left”",
  HLN: "headline",
  TTL: "title",
  SEZ: "parenthetical “she said”",
  ETC: "“and so on”",
  UNF: "unfinished",
};

export const EMPTY_ELEMENTS = {
  "*T*": "trace of a wh-phrase or a fronted phrase",
  "*": "object of a passive, or a raised or unspoken subject",
  "*PRO*": "unspoken subject of an infinitive, participle or imperative",
  0: "missing “that” or relative pronoun",
  "*ICH*": "part of this phrase that stands elsewhere",
  "*RNR*": "part that conjuncts share",
  "*EXP*": "clause that “it” anticipates",
  "*?*": "elided predicate",
  "*U*": "unit of an amount",
  "*PPA*": "other place where a phrase could attach",
  "*NOT*": "part that gapping leaves out",
};

export const INDICES = {
  "-1": "joins a trace, such as *T*-1, to the phrase that it stands for, such as WHNP-1",
  "=1": "pairs what is left after gapping with its counterpart",
};

const lookUp = (meanings, key) => (Object.hasOwn(meanings, key) ? meanings[key] : undefined);

export function meaningOf({ is_word: isWord, label, category, functions = [], word, start, end }) {
  if (isWord && word && start === end) {
    const [, element, index] = word.match(/^(.+?)(?:-(\d+))?$/s);
    return (lookUp(EMPTY_ELEMENTS, element) ?? "empty element") + (index ? `; it stands for the phrase marked ${index}` : "");
  }
  const meanings = isWord ? state.model.tags : state.model.phrase_labels;
  const index = label.match(/.-(\d+)(?:=\d+)?$/)?.[1];
  const parts = [
    lookUp(meanings, category),
    ...(isWord ? [] : functions.map((tag) => lookUp(FUNCTION_TAGS, tag) && `${tag}: ${FUNCTION_TAGS[tag]}`)),
    index && `${index}: an empty element with this number stands for it`,
  ];
  return lookUp(meanings, label) ?? parts.filter(Boolean).join("; ");
}
