# With --lang lg: the settings of Nakatumba-Nabende et al. (2024), section 8.4.
ctc:
  epochs: 100
  dropout: 0.2
  batch: 48
  learning_rate: 0.001
wav2vec2:
  model: facebook/wav2vec2-xls-r-300m
  epochs: 50
  batch: 128  # 16, accumulated eight times
  learning_rate: 0.0003
scorer:
  order: 5
