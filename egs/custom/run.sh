#!/usr/bin/env bash
# Your own corpus: ./run.sh custom --corpus DIR [--lang CODE] [--lexicon FILE] [--lm ARPA] [--text FILE]...
# DIR holds train, dev and test, or one set to be split; docs/corpora.md has the layouts.
# shellcheck source=utils/recipe.sh
. "${ULIMI_ROOT:-$(dirname "$0")/../..}/utils/recipe.sh"

stage 0 data "import the corpus"
step local/prepare_custom.py CORPUS data/imported

prepare_resources
all_systems
ladder_and_best_that_fits
