lm:
  exclude_scored: true  # prompts come from public text, which --text may well hold
