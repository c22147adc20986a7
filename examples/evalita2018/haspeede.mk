# Tables 9 and 10. Below, $1 is the split, $2 the row and $3 the trainer. Column C_TW learns from Twitter and is scored
# on Facebook, and C_FB the other way round.
other_platform = $(filter-out $1,$(PLATFORMS))
haspeede_eval = $(WORK)/haspeede/$1/$2/eval.jsonl

haspeede_single = $(foreach p,$(PLATFORMS), \
    $(call experiment,haspeede/$1/$2.$p,$3 --paper $(FOR_THE_REST) $(WORK)/haspeede/$1/$p/train.jsonl, \
        $(call haspeede_eval,$1,$p),haspeede) \
    $(call scoring,haspeede/$1/$2.C_$p,haspeede/$1/$2.$p,$(call haspeede_eval,$1,$(call other_platform,$p)),haspeede))

# Across platforms only one head is left, so those cells come from the single-task model of row $4.
haspeede_multi = \
    $(call rule,haspeede/$1/$2.model,$3 --paper $(FOR_THE_REST) $(PLATFORMS:%=$(WORK)/haspeede/$1/%/train.head.jsonl)) \
    $(foreach p,$(PLATFORMS), \
        $(call scoring,haspeede/$1/$2.$p,haspeede/$1/$2,$(WORK)/haspeede/$1/$p/eval.head.jsonl,haspeede) \
        $(call scoring,haspeede/$1/$2.C_$p,haspeede/$1/$4.$p,$(call haspeede_eval,$1,$(call other_platform,$p)),haspeede))

NO_SENTIMENT := --without polarity --without social
$(foreach split,dev test, \
    $(foreach p,$(PLATFORMS),$(foreach column,$p C_$(call other_platform,$p), \
        $(call rule,haspeede/$(split)/baseline.$(column).score, \
            score --baseline --task haspeede $(call haspeede_eval,$(split),$p)))) \
    $(call haspeede_single,$(split),svm,train-svm) \
    $(call haspeede_single,$(split),1l-stl,train-bilstm) \
    $(call haspeede_single,$(split),2l-stl,train-bilstm --layers 2) \
    $(call haspeede_single,$(split),1l-stl-no-snt,train-bilstm $(NO_SENTIMENT)) \
    $(call haspeede_multi,$(split),1l-mtl,train-bilstm,1l-stl) \
    $(call haspeede_multi,$(split),2l-mtl,train-bilstm --layers 2,2l-stl) \
    $(call haspeede_multi,$(split),1l-mtl-no-snt,train-bilstm $(NO_SENTIMENT),1l-stl-no-snt) \
    $(foreach n,$(RUNS),$(call haspeede_single,$(split),no-kfold-$n,train-bilstm --folds 1 --seed $n)))

HASPEEDE_ROWS := baseline svm 1l-stl 2l-stl 1l-mtl 2l-mtl 1l-mtl-no-snt $(RUNS:%=no-kfold-%)
haspeede_cells = $(foreach row,$(HASPEEDE_ROWS),$(addprefix haspeede/$1/$(row).,TW FB C_TW C_FB))
TABLE9 := $(call haspeede_cells,dev)
TABLE10 := $(call haspeede_cells,test)
