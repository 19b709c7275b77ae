# The settings of the ALFFA project's scripts, which its four recipes share. With less speech, trees stop growing sooner.
clean:
  enabled: false
subword_decode:
  enabled: false  # very slow with trees of this size
tri:
  leaves: 4200
  gaussians: 40000
lda_mllt:
  leaves: 4200
  gaussians: 40000
sat:
  leaves: 4200
  gaussians: 40000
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
