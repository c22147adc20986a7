# Tables 3 and 4.
ABSITA_IMPLIES := --implies '*_positive=*_presence' --implies '*_negative=*_presence'

# $(call absita,SPLIT,ROW,TRAINER)
absita = $(call experiment,absita/$1/$2,$3 --paper $(ABSITA_IMPLIES) $(WORK)/absita/$1/train.jsonl, \
    $(WORK)/absita/$1/eval.jsonl,absita)

$(foreach split,dev test, \
    $(call rule,absita/$(split)/baseline.score,score --baseline --task absita $(WORK)/absita/$(split)/eval.jsonl) \
    $(call absita,$(split),svm,train-svm $(FOR_REVIEWS)) \
    $(call absita,$(split),stl,train-bilstm --stl $(FOR_REVIEWS)) \
    $(call absita,$(split),mtl,train-bilstm --mtl $(FOR_REVIEWS)) \
    $(call absita,$(split),no-booking,train-bilstm --mtl $(FOR_REVIEWS_WITHOUT_BOOKING)) \
    $(foreach n,$(RUNS),$(call absita,$(split),no-kfold-$n,train-bilstm --mtl --folds 1 --seed $n $(FOR_REVIEWS))))

ABSITA_ROWS := baseline svm mtl no-booking $(RUNS:%=no-kfold-%) stl
TABLE3 := $(ABSITA_ROWS:%=absita/dev/%)
TABLE4 := $(ABSITA_ROWS:%=absita/test/%)
