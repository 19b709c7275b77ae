# shellcheck shell=bash
# Every recipe sources this, and then declares its stages with the functions below.
# Started by a user, the recipe hands over to `ulimi run`, which runs it again to read those declarations.
set -euo pipefail

if [ -z "${ULIMI_DESCRIBE:-}" ]; then
  exec bash "$(dirname "${BASH_SOURCE[0]}")/../run.sh" "$(cd "$(dirname "$0")" && pwd)" "$@"
fi

declare_to_runner() { printf '%s\037' "$@" && printf '\0'; }

stage() { declare_to_runner stage "$@"; }   # NUMBER NAME SUMMARY
system() { declare_to_runner system "$@"; } # the same, for a stage that --systems can name
usual() { declare_to_runner usual "$@"; }   # SYSTEM...: those that run without --systems
gain() { declare_to_runner gain "$1"; }     # SYSTEM: report how far this stage's system improves on that one
step() { declare_to_runner step "$@"; }     # SCRIPT INPUT... OUTPUT: folders under WORK, the word CORPUS, or - for none
corpus() { declare_to_runner corpus "$1"; } # the default for --corpus, relative to the recipe
closing() { declare_to_runner closing "$@"; } # lines to print after the table

# Stages 10 to 40, from data/imported to all that training and decoding need.
prepare_resources() {
  stage 10 validate "check audio and transcripts, normalise text, hold out dev if there is none"
  step steps/validate_data.py data/imported data/valid

  stage 20 lexicon "pronounce the training words"
  step steps/make_pronouncer.py data/valid lang/pronouncer
  step steps/make_lexicon.py data/valid lang/pronouncer lang/train

  stage 30 lm "estimate or read the n-gram model, and pronounce its words"
  step steps/make_lm.py data/valid lang/lm
  step steps/make_decoding_lexicon.py lang/pronouncer lang/lm lang/decode

  stage 40 features "MFCCs, normalised for each speaker"
  step steps/make_features.py data/valid data/features
}

# NUMBER NAME SUMMARY [SYSTEM TO START FROM]: train with steps/train_NAME.py.
train_gmm() {
  system "$1" "$2" "$3"
  step "steps/train_$2.py" data/valid lang/train data/features ${4:+"exp/$4/model"} "exp/$2/model"
}

score() { step steps/score_lattices.py data/valid lang/decode lang/lm "exp/$1/lattices" "exp/$1/scores"; } # NAME

# SYSTEM [LEXICON [FEATURES]]: decode dev and test, and score them.
decode() {
  step steps/decode.py "exp/$1/model" "${2:-lang/decode}" lang/lm "${3:-data/features}" "exp/$1/lattices"
  score "$1"
}

# NAME LM: rescore that system's lattices, and score them.
rescore() {
  step steps/rescore_lattices.py data/valid "$2" lang/learned lang/neural "exp/$1"/{lattices,scores} "exp/$1+rescore/lattices"
  score "$1+rescore"
}

# SYSTEM [FEATURES]: decode with words and with subwords, rescore both, and combine them.
# With --lexicon or --lm, only the first of these is done unless settings ask for more.
decode_in_full() {
  decode "$1" lang/learned "${2:-}"
  step steps/decode_subwords.py "exp/$1/model" lang/subword "${2:-data/features}" "exp/$1+subword/lattices"
  score "$1+subword"
  rescore "$1" lang/lm
  rescore "$1+subword" lang/subword
  step steps/combine_systems.py data/valid lang/decode lang/lm "exp/$1"{,+subword}+rescore/{lattices,scores} "exp/$1+mbr/scores"
}

# Stages 50 to 80.
gmm_ladder() {
  train_gmm 50 mono "monophones from a flat start"
  decode mono
  train_gmm 60 tri "tied-state cross-word triphones" mono
  decode tri
  train_gmm 70 lda_mllt "triphones on spliced frames with LDA and MLLT" tri
  decode lda_mllt
  train_gmm 80 sat "speaker-adaptive training with fMLLR; subwords and the second pass" lda_mllt
  step steps/learn_habits.py data/valid lang/train lang/decode exp/sat/model lang/learned
  step steps/make_subwords.py lang/pronouncer lang/lm lang/subword
  step steps/train_neural_lm.py lang/subword lang/neural
  decode_in_full sat
}

decode_adapted() { decode "$1" lang/learned data/fmllr_scored && rescore "$1" lang/lm; } # SYSTEM

# NAME MODEL: train that model further with steps/train_NAME.py, and keep the iteration that is best on dev.
train_on_lattices() {
  step steps/make_denominators.py data/valid lang/train data/fmllr_train "$2" "exp/$1/denominators"
  step "steps/train_$1.py" data/fmllr_train "$2" "exp/$1"/{denominators,iterations}
  step steps/choose_iteration.py data/valid lang/{learned,lm} data/fmllr_scored "exp/$1"/{iterations,model}
  decode_adapted "$1"
}

# Stages 85 to 130: the further systems of the ALFFA tables.
alffa_systems() {
  stage 85 fmllr "the features as sat adapts them, for the systems that follow"
  step steps/adapt_train.py exp/sat/model data/features data/fmllr_train
  step steps/adapt_scored.py exp/sat/model data/features exp/sat/lattices data/fmllr_scored

  system 90 mmi "boosted MMI on sat" && gain sat
  train_on_lattices mmi data/fmllr_train # which also holds sat, as a model of those features

  system 100 sgmm "a subspace GMM with speaker vectors" && gain sat
  step steps/train_sgmm.py data/valid lang/train data/fmllr_train exp/sgmm/model
  decode_adapted sgmm
  system 110 sgmm_mmi "boosted MMI on sgmm" && gain sgmm
  train_on_lattices sgmm_mmi exp/sgmm/model

  system 120 dnn "a hybrid DNN, by cross-entropy" && gain sat
  step steps/train_dnn.py data/fmllr_train exp/dnn/model
  decode_adapted dnn
  system 130 dnn_smbr "sMBR on dnn" && gain dnn
  train_on_lattices dnn_smbr exp/dnn/model
}

# NAME ENCODER: train a TDNN-F on spectra, adapted features and that encoder's (- for none), and decode it in full.
train_lfmmi() {
  step steps/make_network_features.py data/valid data/fmllr_train "$2" "exp/$1/train_features"
  step steps/make_network_features.py data/valid data/fmllr_scored "$2" "exp/$1/scored_features"
  step steps/train_lfmmi.py "exp/$1/train_features" data/fmllr_train "exp/$1/model"
  decode_in_full "$1" "exp/$1/scored_features"
}

# Stages 140 and 150.
lfmmi_systems() {
  system 140 lfmmi "a TDNN-F, by lattice-free MMI" && gain sat
  train_lfmmi lfmmi -
  system 150 lfmmi+encoder "the same, with the features of a frozen pretrained encoder" && gain sat
  step steps/choose_layer.py data/valid data/fmllr_{train,scored} exp/lfmmi+encoder/layer
  train_lfmmi lfmmi+encoder exp/lfmmi+encoder/layer
}
