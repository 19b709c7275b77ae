data:
  url: https://github.com/AI-Lab-Makerere/Data4Good/archive/2f2d2ae.zip
lexicon:
  lang: lug
lm:
  exclude_scored: true  # some prompts were taken from the texts
