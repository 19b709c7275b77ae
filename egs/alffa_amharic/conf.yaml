alffa:
  language: amharic
data:
  dev_speakers: [train23, train30]  # the corpus has no dev set
lexicon:
  lang: amh
lm:
  exclude_scored: true
# The settings of Gauthier et al. (2016). With less speech, trees and substates stop growing sooner.
sgmm:
  gaussians: 600
  selected: 15
  leaves: 11000
  substates: 25000
dnn:
  pretrain: true
  layers: 6
  width: 1024
dnn_smbr:
  iterations: 6
