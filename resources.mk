# Builds the bundled taggers and lexicons: `make resources DATA=folder`. docs/resources.md says what DATA holds.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

DATA ?= data
WORK := build/resources
BUNDLED := lib/vaglio/resources
export PATH := $(CURDIR)/bin:$(PATH)

FILES := it.tagger it-cbow.lexicon it-distilled.lexicon it-polarity.lexicon \
         en.tagger en-distilled.lexicon en-minilm.lexicon en-polarity.lexicon

# Only open treebanks are learned from. The others are only measured on, and their sentences are left out.
TREEBANKS_it := $(sort $(wildcard $(DATA)/ud/open/it_*))
TREEBANKS_en := $(DATA)/ud/open/en_ewt-ud-train.conllu.gz $(DATA)/ud/open/en_ewt-ud-dev.conllu.gz
TESTS_it := $(DATA)/ud/noncommercial/it_postwita-ud-test.conllu.gz $(DATA)/ud/noncommercial/it_isdt-ud-test.conllu.gz
TESTS_en := $(DATA)/ud/open/en_ewt-ud-test.conllu.gz
VECTORS_it := $(WORK)/it-cbow.lexicon $(WORK)/it-distilled.lexicon
VECTORS_en := $(WORK)/en-distilled.lexicon $(WORK)/en-minilm.lexicon
TRAIN_TAGGER = train-tagger --lang $* $(TREEBANKS_$*) $(addprefix --test ,$(TESTS_$*)) -o $@

.PHONY: all
all: $(addprefix $(WORK)/,$(FILES))
	cp $^ $(BUNDLED)/

$(WORK):
	mkdir -p $@

# The vectors need a tagger, and the final tagger learns from the vectors.
$(WORK)/%-first.tagger: | $(WORK)
	$(TRAIN_TAGGER) --no-lexicon --epochs 12

# The sources are interleaved in a fixed order, since word2vec remembers best what it read last.
$(WORK)/it-corpus.txt: | $(WORK)
	{ gzip -dc $(DATA)/corpora/*.txt.gz; for table in $(DATA)/corpora/*.tsv.gz; do gzip -dc $$table | tail -n +2 | cut -f 2; done; } \
	    | awk '{ print NR * 7919 % 100003 "\t" $$0 }' | LC_ALL=C sort -n -s -k 1,1 | cut -f 2- > $@

$(WORK)/it-cbow.lexicon: $(WORK)/it-corpus.txt $(WORK)/it-first.tagger
	build-lexicon embeddings --lines $< --tagger $(WORK)/it-first.tagger --max-words 46000 --epochs 15 --jobs 1 -o $@

$(WORK)/it-distilled.lexicon: $(WORK)/it-first.tagger
	build-lexicon distill --lang it --tagger $< --max-words 60000 -o $@

$(WORK)/en-distilled.lexicon: $(WORK)/en-first.tagger
	build-lexicon distill --lang en --tagger $< --max-words 40000 -o $@

$(WORK)/en-minilm.lexicon: $(WORK)/en-first.tagger
	build-lexicon distill --lang en --tagger $< --max-words 30000 --width 96 --encoder sentence-transformers/all-MiniLM-L6-v2 -o $@

.SECONDEXPANSION:
$(WORK)/it.tagger $(WORK)/en.tagger: $(WORK)/%.tagger: $$(VECTORS_$$*)
	$(TRAIN_TAGGER) $(addprefix --lexicon ,$^)

$(WORK)/%-polarity.lexicon: $$(VECTORS_$$*)
	build-lexicon polarity --lang $* $(addprefix --lexicon ,$^) -o $@
