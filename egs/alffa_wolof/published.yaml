# The README's "triphone" is the paper's speaker-adapted system, and so stands beside sat.
tables:
  - source: Table 5 of Gauthier et al. (2016), and for mono and dnn the READMEs of github.com/getalp/ALFFA_PUBLIC
    when: {alffa.checked: false, alffa.vowel_length: false}
    sizes: {train: {utterances: 13998, hours: 16.8}, dev: {utterances: 2000}, test: {utterances: 2000}}
    uses: [lexicon, LM]
    notes: &notes
      - 'Each published figure has the LM weight that is best on its own set; ours is chosen on dev.'
      - "A plain name has LM2, and +lm1 has LM1, which ulimi estimates from its text."
      - "sgmm_mmi+lm1 and dnn_smbr+lm1 keep the speaker transforms that were found with LM2."
    figures:
      mono: {wer: {dev: 58.3, test: 64.0}}
      sat: {wer: {dev: 31.7, test: 35.97}, wer_no_diacritics: {dev: 29.7, test: 34.1}}
      sgmm_mmi: {wer: {dev: 28.56, test: 33.56}, wer_no_diacritics: {dev: 26.6, test: 31.7}}
      dnn: {wer: {dev: 28.6, test: 35.7}}
      dnn_smbr: {wer: {dev: 27.21, test: 33.63}, wer_no_diacritics: {dev: 25.1, test: 31.7}}
      sat+lm1: {wer: {dev: 33.51, test: 37.95}, wer_no_diacritics: {dev: 31.6, test: 36.2}}
      sgmm_mmi+lm1: {wer: {dev: 30.37, test: 35.24}, wer_no_diacritics: {dev: 28.4, test: 33.5}}
      dnn_smbr+lm1: {wer: {dev: 29.1, test: 35.45}, wer_no_diacritics: {dev: 27.2, test: 33.6}}
  - source: the READMEs of github.com/getalp/ALFFA_PUBLIC
    when: {alffa.checked: true, alffa.vowel_length: false}
    sizes: {train: {utterances: 13998, hours: 16.8}}
    uses: [lexicon, LM]
    notes: *notes
    figures:
      sat: {wer: {dev: 25.2, test: 27.6}}
      sgmm_mmi: {wer: {dev: 22.0, test: 25.1}}
      dnn_smbr: {wer: {dev: 20.5, test: 24.9}}
  - source: the READMEs of github.com/getalp/ALFFA_PUBLIC
    when: {alffa.checked: false, alffa.vowel_length: true}
    sizes: {train: {utterances: 13998, hours: 16.8}, dev: {utterances: 2000}, test: {utterances: 2000}}
    uses: [lexicon, LM]
    notes: *notes
    figures:
      mono: {wer: {dev: 57.7, test: 63.0}}
      sat: {wer: {dev: 31.6, test: 36.2}}
      dnn: {wer: {dev: 27.8, test: 34.0}}
      dnn_smbr: {wer: {dev: 26.4, test: 32.3}}
  - source: the READMEs of github.com/getalp/ALFFA_PUBLIC
    when: {alffa.checked: true, alffa.vowel_length: true}
    sizes: {train: {utterances: 13998, hours: 16.8}}
    uses: [lexicon, LM]
    notes: *notes
    figures:
      dnn_smbr: {wer: {dev: 20.0, test: 24.5}}
