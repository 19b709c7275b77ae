lexicon:
  lang: swa
clean:
  enabled: false  # its transcripts are exact
neural_lm:
  enabled: false  # 140 sentences are too few
