tables:
  - source: the READMEs of github.com/getalp/ALFFA_PUBLIC
    sizes: {train: {utterances: 10875, hours: 20}, test: {utterances: 359}}
    uses: [lexicon, LM]
    notes: ['Each published figure has the LM weight that is best on its own set; ours is chosen on dev.']
    figures:
      mono: {wer: {test: 19.89}}
      tri: {wer: {test: 10.83}}
      lda_mllt: {wer: {test: 8.61}}
      sat: {wer: {test: 9.24}}
      sgmm: {wer: {test: 8.75}}
      sgmm_mmi: {wer: {test: 8.43}}
