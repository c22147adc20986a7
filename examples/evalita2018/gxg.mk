# Tables 5 to 8. Below, $1 is the split and $2 the genre that is scored.
GXG_SVM := train-svm --paper $(FOR_THE_REST)
GXG_BILSTM := train-bilstm --paper --hierarchical $(FOR_THE_REST)
gxg_own = $(WORK)/gxg/$1/$2/train.jsonl
gxg_others = $(patsubst %,$(WORK)/gxg/$1/%/train.jsonl,$(filter-out $2,$(GENRES)))
gxg_eval = $(WORK)/gxg/$1/$2/eval.jsonl
with_heads = $(1:.jsonl=.head.jsonl)

gxg_genre = \
    $(call experiment,gxg/$1/in/svm.$2,$(GXG_SVM) $(gxg_own),$(gxg_eval),gxg) \
    $(call experiment,gxg/$1/in/stl.$2,$(GXG_BILSTM) $(gxg_own),$(gxg_eval),gxg) \
    $(call scoring,gxg/$1/in/svma.$2,gxg/$1/in/svma,$(gxg_eval),gxg) \
    $(call scoring,gxg/$1/in/mtl.$2,gxg/$1/in/mtl,$(call with_heads,$(gxg_eval)),gxg) \
    $(call experiment,gxg/$1/cross/svm.$2,$(GXG_SVM) $(gxg_others),$(gxg_eval),gxg) \
    $(call experiment,gxg/$1/cross/stl.$2,$(GXG_BILSTM) $(gxg_others),$(gxg_eval),gxg) \
    $(call rule,gxg/$1/cross/mtl.$2.model,$(GXG_BILSTM) $(call with_heads,$(gxg_others))) \
    $(call rule,gxg/$1/cross/mtl.$2.score,predict $(WORK)/gxg/$1/cross/mtl.$2.model $(gxg_eval) \
        | python3 convert.py votes female | vote | score --task gxg)

$(foreach split,dev test, \
    $(call rule,gxg/$(split)/in/svma.model,$(GXG_SVM) $(call gxg_others,$(split),none)) \
    $(call rule,gxg/$(split)/in/mtl.model,$(GXG_BILSTM) $(call with_heads,$(call gxg_others,$(split),none))) \
    $(foreach genre,$(GENRES),$(call gxg_genre,$(split),$(genre))))

gxg_cells = $(foreach row,$2,$(GENRES:%=gxg/$1/$(row).%))
TABLE5 := $(call gxg_cells,dev/in,svm svma stl mtl)
TABLE6 := $(call gxg_cells,dev/cross,svm stl mtl)
TABLE7 := $(call gxg_cells,test/in,svm svma stl mtl)
TABLE8 := $(call gxg_cells,test/cross,svm stl mtl)
