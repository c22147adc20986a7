# The same test sets with today's defaults: the SVM and the Bi-LSTM together, on the bundled lexicons.

# $(call both,NAME,TRAINERS' OPTIONS AND FILES,RECORDS TO SCORE,TASK)
both = \
    $(call rule,defaults/$1.svm.model,train-svm $2) \
    $(call rule,defaults/$1.bilstm.model,train-bilstm $2) \
    $(call rule,defaults/$1.score,predict -m $(WORK)/defaults/$1.svm.model -m $(WORK)/defaults/$1.bilstm.model $3 \
        | score --task $4)

ENCODER ?= FacebookAI/xlm-roberta-base
official = \
    $(call both,$1,$2 $(WORK)/$1/test/train.jsonl,$(WORK)/$1/test/eval.jsonl,$1) \
    $(call both,$1-encoder,$2 --encoder $(ENCODER) $(WORK)/$1/test/train.jsonl,$(WORK)/$1/test/eval.jsonl,$1)

$(call official,absita,$(ABSITA_IMPLIES))
$(call official,ironita,--implies sarcasm=irony)
$(call official,sentipolc,)
$(foreach genre,$(GENRES), \
    $(call both,gxg-in.$(genre),$(call gxg_own,test,$(genre)),$(call gxg_eval,test,$(genre)),gxg) \
    $(call both,gxg-cross.$(genre),$(call gxg_others,test,$(genre)),$(call gxg_eval,test,$(genre)),gxg))

.PHONY: defaults encoder
defaults: $(patsubst %,$(WORK)/defaults/%.score,absita ironita sentipolc $(GENRES:%=gxg-in.%) $(GENRES:%=gxg-cross.%))
	@python3 report.py $(WORK) defaults

encoder: $(patsubst %,$(WORK)/defaults/%-encoder.score,absita ironita sentipolc)
	@python3 report.py $(WORK) defaults
