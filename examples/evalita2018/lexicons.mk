# Lexicons by the paper's method, from the corpora in $(DATA)/corpora. Without that folder, the bundled ones serve.
ifeq ($(wildcard $(DATA)/corpora),)
$(warning no $(DATA)/corpora, so the bundled lexicons stand in; see README.md)
FOR_REVIEWS := --lexicon bundled
FOR_REVIEWS_WITHOUT_BOOKING := --lexicon bundled
FOR_THE_REST := --lexicon bundled
else
using = $(foreach name,$1,--lexicon $(WORK)/lexicons/$(name).lexicon)
FOR_REVIEWS := $(call using,generic positive negative polarity social)
FOR_REVIEWS_WITHOUT_BOOKING := $(call using,generic polarity social)
FOR_THE_REST := $(call using,generic tweets polarity social)
endif

TWEETS := $(sort $(wildcard $(DATA)/corpora/tweets_*.txt*))
# One job, since only then does word2vec repeat exactly.
EMBEDDINGS := build-lexicon embeddings --jobs 1

$(call rule,lexicons/generic.lexicon,$(EMBEDDINGS) --lines $(sort $(wildcard $(DATA)/corpora/generic_*.txt*)))
$(call rule,lexicons/tweets.lexicon,$(EMBEDDINGS) --lines $(TWEETS))
$(call rule,lexicons/social.lexicon,build-lexicon social --lines $(TWEETS))
$(call rule,lexicons/reviews.jsonl,to-jsonl $(sort $(wildcard $(DATA)/corpora/reviews_*.tsv*)) --no-quotes)
$(call rule,lexicons/positive.lexicon,$(EMBEDDINGS) --where 'stars>=4' $(WORK)/lexicons/reviews.jsonl)
$(call rule,lexicons/negative.lexicon,$(EMBEDDINGS) --where 'stars<=3' $(WORK)/lexicons/reviews.jsonl)
$(call rule,lexicons/polarity.lexicon,build-lexicon polarity $(DATA)/lexicons/subjclueslen1-HLTEMNLP05.tff \
    --translate $(DATA)/lexicons/en-it.tsv.gz)
