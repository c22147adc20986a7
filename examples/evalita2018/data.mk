# From the published files to records: for each task and split, train.jsonl to learn from and eval.jsonl to score.
GITHUB ?= https://raw.githubusercontent.com

# A download takes its name only once it matches SHA256SUMS.
define download
@mkdir -p $(@D)
curl --fail --silent --show-error --location --output $@.part $(GITHUB)/$1
awk '$$2 == "$(@:$(DATA)/%=%)" { print $$1 "  $@.part" }' SHA256SUMS | sha256sum --check --quiet
mv $@.part $@
endef

$(DATA)/absita/absita_2018_%.csv:
	$(call download,steb6/HLT/ffcfab57b21bfc1d50703f25d71d1dbdbb6ff5fb/data/raw/$(*:training=train).csv)

IRONITA_SOURCE := evalita2018/data/efa82953a30726c4e95639b066552ed240e5b0eb/IronITA
$(DATA)/ironita/training_ironita2018.xlsx:
	$(call download,$(IRONITA_SOURCE)/training_ironita2018/$(@F))
$(DATA)/ironita/test_gold_ironita2018.xlsx:
	$(call download,$(IRONITA_SOURCE)/evaluation_ironita2018/$(@F))

$(DATA)/sentipolc/%:
	$(call download,evalita2016/data/dad1265a6543e94fecbb9f7cd6a30e8f133f4d5c/sentipolc/$*)

$(DATA)/gxg/%:
	$(call download,malvinanissim/gxg/a7b1b895ffcf7febd876f6c50cc916d9a4043740/Data/$*)

# $(call written,COMMAND) is a recipe that leaves no half file, even after a kill.
written = mkdir -p $(@D) && { $1; } > $@.part && mv $@.part $@

ABSITA_COLUMNS := --text sentence --id sentence_id --labels '*_presence,*_positive,*_negative'
$(WORK)/absita/test/train.jsonl: $(DATA)/absita/absita_2018_training.csv
	$(call written,to-jsonl $< $(ABSITA_COLUMNS))
$(WORK)/absita/test/eval.jsonl: $(DATA)/absita/absita_2018_test.csv
	$(call written,to-jsonl $< $(ABSITA_COLUMNS))

IRONITA_COLUMNS := --labels irony,sarcasm
$(WORK)/ironita/test/train.jsonl: $(DATA)/ironita/training_ironita2018.xlsx
	$(call written,to-jsonl $< $(IRONITA_COLUMNS))
$(WORK)/ironita/test/eval.jsonl: $(DATA)/ironita/test_gold_ironita2018.xlsx
	$(call written,to-jsonl $< $(IRONITA_COLUMNS))

SENTIPOLC_COLUMNS := --id idtwitter --labels subj,opos,oneg,iro
$(WORK)/sentipolc/test/train.jsonl: $(DATA)/sentipolc/sentipolc16_officialdistrib_train.csv
	$(call written,to-jsonl $< $(SENTIPOLC_COLUMNS))
$(WORK)/sentipolc/test/eval.jsonl: $(DATA)/sentipolc/sentipolc16_gold2000_text.csv
	$(call written,python3 convert.py sentipolc < $<)

GENRES := CH DI JO TW YT
GXG_CH := Children
GXG_DI := Diary
GXG_JO := Journalism
GXG_TW := Twitter
GXG_YT := YouTube
PLATFORMS := TW FB
HAS_HASPEEDE := $(wildcard $(DATA)/haspeede)
HASPEEDE_COLUMNS := --separator tab --no-header --no-quotes --id 1 --text 2 --labels 3 --rename 3=hate

.SECONDEXPANSION:
$(GENRES:%=$(WORK)/gxg/test/%/train.jsonl): $(WORK)/gxg/test/%/train.jsonl: $(DATA)/gxg/Training/GxG_$$(GXG_$$*).txt
	$(call written,python3 convert.py gxg $* < $<)
$(GENRES:%=$(WORK)/gxg/test/%/eval.jsonl): $(WORK)/gxg/test/%/eval.jsonl: \
    $(DATA)/gxg/Test/GxG_$$(GXG_$$*).txt $(DATA)/gxg/Gold/test_%.gold
	$(call written,python3 convert.py gxg $* $(word 2,$^) < $<)

$(PLATFORMS:%=$(WORK)/haspeede/test/%/train.jsonl): $(WORK)/haspeede/test/%/train.jsonl: $(DATA)/haspeede/%-train.tsv
	$(call written,to-jsonl $< $(HASPEEDE_COLUMNS))
$(PLATFORMS:%=$(WORK)/haspeede/test/%/eval.jsonl): $(WORK)/haspeede/test/%/eval.jsonl: $(DATA)/haspeede/%-test.tsv
	$(call written,to-jsonl $< $(HASPEEDE_COLUMNS))
$(DATA)/haspeede/%:
	@echo "$@: missing; HaSpeeDe is given out by form, see README.md" >&2; exit 1

# $(call split,FOLDER,FROM,PARTS,PART) sets one of so many parts of a training set aside.
split = $(eval $(call split_text,$1,$2,$3,$4))
define split_text
$(WORK)/$1/train.jsonl: $(WORK)/$2/train.jsonl
	$$(call written,awk 'NR % $3 != $4' $$<)
$(WORK)/$1/eval.jsonl: $(WORK)/$2/train.jsonl
	$$(call written,awk 'NR % $3 == $4' $$<)
endef
FOLDS := 0 1 2 3
$(foreach dev,absita/dev $(GENRES:%=gxg/dev/%) $(PLATFORMS:%=haspeede/dev/%),$(call split,$(dev),$(subst /dev,/test,$(dev)),10,0))
$(foreach n,$(FOLDS),$(call split,ironita/fold$n,ironita/test,4,$n))

# For multi-task learning each genre or platform has a head of its own, named after its folder.
$(WORK)/%.head.jsonl: $(WORK)/%.jsonl
	$(call written,python3 convert.py head $(notdir $(@D)) < $<)
