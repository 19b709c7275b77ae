tables:
  - source: the READMEs of github.com/getalp/ALFFA_PUBLIC
    sizes: {train: {hours: 7}, test: {hours: 1}}
    uses: [lexicon, LM]
    notes: ['Each published figure has the LM weight that is best on its own set; ours is chosen on dev.']
    figures:
      mono: {wer: {test: 24.38}}
      tri: {wer: {test: 16.75}}
      lda_mllt: {wer: {test: 16.46}}
      sat: {wer: {test: 13.25}}
      sgmm: {wer: {test: 10.04}}
      sgmm_mmi: {wer: {test: 9.93}}
