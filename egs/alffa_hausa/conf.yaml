alffa:
  language: hausa
lexicon:
  lang: hau
