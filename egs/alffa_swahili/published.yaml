tables:
  - source: the READMEs of github.com/getalp/ALFFA_PUBLIC
    sizes: {train: {hours: 10}, test: {hours: 1.8}}
    uses: [lexicon, LM]
    notes: ['Each published figure has the LM weight that is best on its own set; ours is chosen on dev.']
    figures:
      mono: {wer: {test: 49.28}, wer_good: {test: 38.5}}
      tri: {wer: {test: 33.55}, wer_good: {test: 23.2}}
      lda_mllt: {wer: {test: 31.92}, wer_good: {test: 22.3}}
      sat: {wer: {test: 31.56}, wer_good: {test: 22.4}}
      sgmm: {wer: {test: 27.36}, wer_good: {test: 20.7}}
