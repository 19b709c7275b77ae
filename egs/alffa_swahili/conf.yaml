alffa:
  language: swahili
data:
  url: https://www.openslr.org/resources/25/data_broadcastnews_sw.tar.bz2
lexicon:
  lang: swa
tri:
  leaves: 3200
  gaussians: 30000
lda_mllt:
  leaves: 3200
  gaussians: 30000
sat:
  leaves: 3200
  gaussians: 30000
