# The same test sets with today's defaults: the SVM and the Bi-LSTM together, on the bundled lexicons.

# $(call both,NAME,TRAINERS' OPTIONS AND FILES,RECORDS TO SCORE,TASK)
both = \
    $(call rule,defaults/$1.svm.model,train-svm $2) \
    $(call rule,defaults/$1.bilstm.model,train-bilstm $2) \
    $(call rule,defaults/$1.score,predict -m $(WORK)/defaults/$1.svm.model -m $(WORK)/defaults/$1.bilstm.model $3 \
        | score --task $4)

TASKS := absita ironita sentipolc
OPTIONS_absita := $(ABSITA_IMPLIES)
OPTIONS_ironita := --implies sarcasm=irony
ENCODER ?= FacebookAI/xlm-roberta-base

official = $(call both,$1$2,$(OPTIONS_$1) $3 $(WORK)/$1/test/train.jsonl,$(WORK)/$1/test/eval.jsonl,$1)
$(foreach task,$(TASKS),$(call official,$(task)) $(call official,$(task),-encoder,--encoder $(ENCODER)))
$(foreach genre,$(GENRES), \
    $(call both,gxg-in.$(genre),$(call gxg_own,test,$(genre)),$(call gxg_eval,test,$(genre)),gxg) \
    $(call both,gxg-cross.$(genre),$(call gxg_others,test,$(genre)),$(call gxg_eval,test,$(genre)),gxg))

.PHONY: defaults encoder
defaults: $(patsubst %,$(WORK)/defaults/%.score,$(TASKS) $(GENRES:%=gxg-in.%) $(GENRES:%=gxg-cross.%))
	@python3 report.py $(WORK) defaults

encoder: $(TASKS:%=$(WORK)/defaults/%-encoder.score)
	@python3 report.py $(WORK) defaults
