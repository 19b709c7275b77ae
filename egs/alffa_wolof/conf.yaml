alffa:
  language: wolof
data:
  url: https://www.openslr.org/resources/25/data_readspeech_wo.tar.bz2
lexicon:
  lang: wol
