# Tables 11 and 12.
IRONITA_BILSTM := train-bilstm --task-lstm
POLARITY := --aux $(WORK)/ironita/polarity.jsonl
HATE := $(PLATFORMS:%=--aux $(WORK)/haspeede/test/%/train.jsonl)

# SENTIPOLC shares tweets with IronITA. They stay out, and so does its irony label.
POLARITY_COLUMNS := --id idtwitter --labels opos,oneg
$(WORK)/ironita/polarity.jsonl: $(DATA)/sentipolc/sentipolc16_officialdistrib_train.csv \
    $(WORK)/ironita/test/train.jsonl $(WORK)/ironita/test/eval.jsonl
	$(call written,to-jsonl $< $(POLARITY_COLUMNS) | python3 convert.py without $(filter %.jsonl,$^))

# $(call ironita,SPLIT,ROW,TRAINER)
ironita = $(call experiment,ironita/$1/$2,$3 --paper --implies sarcasm=irony $(FOR_THE_REST) $(WORK)/ironita/$1/train.jsonl, \
    $(WORK)/ironita/$1/eval.jsonl,ironita)

$(foreach split,test $(FOLDS:%=fold%), \
    $(call ironita,$(split),svm,train-svm) \
    $(call ironita,$(split),mtl,$(IRONITA_BILSTM)) \
    $(call ironita,$(split),polarity,$(IRONITA_BILSTM) $(POLARITY)) \
    $(call ironita,$(split),polarity-hate,$(IRONITA_BILSTM) $(POLARITY) $(HATE)))
$(call rule,ironita/test/baseline.score,score --baseline --task ironita $(WORK)/ironita/test/eval.jsonl)
$(call rule,ironita/test/random.score,python3 convert.py guess < $(WORK)/ironita/test/eval.jsonl | score --task ironita)

IRONITA_ROWS := svm mtl polarity $(if $(HAS_HASPEEDE),polarity-hate)
TABLE11 := $(foreach n,$(FOLDS),$(IRONITA_ROWS:%=ironita/fold$n/%))
TABLE12 := $(addprefix ironita/test/,baseline random $(IRONITA_ROWS))
