alffa:
  language: amharic
data:
  url: https://www.openslr.org/resources/25/data_readspeech_am.tar.bz2
  dev_speakers: [train23, train30]  # the corpus has no dev set
lexicon:
  lang: amh
lm:
  exclude_scored: true  # for a copy without the LM: speakers read the same sentences
