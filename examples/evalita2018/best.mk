# Our best system for each task, and a fast student of it. Both need the [encoder] extra. Below, $1 is the task.

BEST_ENCODER ?= FacebookAI/xlm-roberta-large
# These keep a task to some 40 minutes of one core. With a GPU, give TUNING= for five folds and all the layers.
TUNING ?= --folds 1 --top-layers 12 $(if $(filter sentipolc,$1),--epochs 2)
# The votes of the fine-tuned encoder, the SVM and the Bi-LSTM in each system that cross-validation may choose.
ENCODER_ALONE := 1,0,0
CANDIDATES := 0,1,1 1,1,1 2,1,1 4,1,1 $(ENCODER_ALONE)

voters = $(WORK)/best/$1.tuned $(WORK)/defaults/$1.svm $(WORK)/defaults/$1.bilstm
models = $(addsuffix .model,$(call voters,$1))
training = $(WORK)/$1/test/train.jsonl
eval_set = $(WORK)/$1/test/eval.jsonl
extra_texts = $(UNLABELLED_$1:%=$(WORK)/%.jsonl)

define best_text
$(call rule,best/$1.tuned.model,train-encoder --pretrained $(BEST_ENCODER) $(TUNING) $(OPTIONS_$1) $(training))

# Out of fold, on the records that all three held out.
$(WORK)/best/$1.cv-%.score: $(models)
	vote --weights $$* $$(^:.model=.folds.jsonl) | python3 convert.py held_out $$(<:.model=.folds.jsonl) \
	    | score --task $1 -o $$@
$(WORK)/best/$1.weights: $(CANDIDATES:%=$(WORK)/best/$1.cv-%.score)
	$$(call written,python3 choose.py $$^)

# The three votes on the test set or on unlabelled text, and what the chosen system makes of them.
$(WORK)/best/$1.%.votes: $(WORK)/$1/test/%.jsonl $(models)
	predict $(addprefix -m ,$(models)) $$< -o $$@
$(WORK)/best/$1.%.jsonl: $(WORK)/best/$1.%.votes $(WORK)/best/$1.weights
	vote --weights $$$$(cat $(WORK)/best/$1.weights) $$< -o $$@
$(call rule,defaults/$1-tuned.score,vote --weights $(ENCODER_ALONE) $(WORK)/best/$1.eval.votes | score --task $1)
$(call rule,defaults/$1-best.score,score --task $1 $(WORK)/best/$1.eval.jsonl)

$(WORK)/$1/test/unlabelled.jsonl: $(extra_texts) $(training) $(eval_set)
	$$(call written,cat $(extra_texts) | python3 convert.py without $(training) $(eval_set) | python3 convert.py unlabelled)
$(call experiment,defaults/$1-student,train-bilstm --teacher $(OPTIONS_$1) $(training) $(WORK)/best/$1.unlabelled.jsonl, \
    $(eval_set),$1)
endef

# A student needs texts like its task's. Each set of tweets lends the other its training texts, without their labels.
# Half of IronITA's are SENTIPOLC's own, so the corpora make up for them.
UNLABELLED_absita := unlabelled/hotels
UNLABELLED_ironita := sentipolc/test/train
UNLABELLED_sentipolc := ironita/test/train unlabelled/tweets
$(WORK)/unlabelled/hotels.jsonl: $(DATA)/corpora/reviews_hotels.tsv.gz $(DATA)/corpora/reviews_opener_hotels.txt.gz
	$(call written,{ to-jsonl $< --no-quotes; to-jsonl --lines $(word 2,$^); } | tag | python3 convert.py sentences)
$(WORK)/unlabelled/tweets.jsonl: $(TWEETS)
	$(call written,to-jsonl --lines $(or $^,$(DATA)/corpora/tweets_*.txt) | awk 'NR % 20 == 0')

$(foreach task,$(TASKS),$(eval $(call best_text,$(task))))

.PHONY: best distilled
best: $(foreach row,tuned best,$(TASKS:%=$(WORK)/defaults/%-$(row).score))
	@python3 report.py $(WORK) defaults

distilled: $(TASKS:%=$(WORK)/defaults/%-student.score)
	@python3 report.py $(WORK) defaults
