tables:
  - source: Table 13 of Nakatumba-Nabende et al. (2024)
    when: {commonvoice.locale: lug}
    sizes: {train: {utterances: 70813}, dev: {utterances: 13389}, test: {utterances: 13420}}
    differences:
      - ctc is a TDNN-F, and does not start from Coqui's English checkpoint
    notes:
      - The paper's 5-gram had 240,000 sentences of text. Ours has the transcripts and any --text.
    figures:
      ctc: {wer: {test: 23}, cer: {test: 9}}
      wav2vec2: {wer: {test: 12}, cer: {test: 3}}
