"""The core's keys. The comment above each one is its entry in the config reference."""

from yacs.config import CfgNode

BACKBONE, SIZE, DEPTHS = "google/siglip2-base-patch16-224", 224, (0.33, 0.67, 1.0)


def add_core_keys(cfg: CfgNode) -> None:
    node = type(cfg)
    # The run folder.
    cfg.OUTPUT_DIR = "output/run"
    # Seeds the weights, the order of samples and the augmentation; not generated data.
    cfg.SEED = 0
    # Modules or `.py` files to load as plugins. Files are looked for beside the config first.
    cfg.PLUGINS = ()

    cfg.MODEL = node()
    # What is trained: a name in the models registry.
    cfg.MODEL.META_ARCHITECTURE = "concept_learner"
    # `auto` (CUDA where there is one), `cpu`, `cuda`, `cuda:1` or another PyTorch device.
    cfg.MODEL.DEVICE = "auto"
    # A checkpoint to evaluate or to start training from.
    cfg.MODEL.WEIGHTS = ""
    # The concept learner that `vsa ask` uses when it is given no run. Empty: every image goes to
    # `FALLBACK_CONFIG`.
    cfg.MODEL.FALLBACK_WEIGHTS = "shipped://learner.pth"
    # The config of the model that it takes for an image outside that learner's world. Empty: such
    # an image is refused.
    cfg.MODEL.FALLBACK_CONFIG = "shipped://everyday/model.yaml"
    # Where boxes come from: a name in the detectors registry.
    cfg.MODEL.DETECTOR = "annotated"
    # The checkpoint of a trained detector.
    cfg.MODEL.DETECTOR_WEIGHTS = ""
    # Used in place of `annotated` where there are no boxes, as for `vsa ask`.
    cfg.MODEL.FALLBACK_DETECTOR = "detectron2"
    # Where programs come from: a name in the parsers registry.
    cfg.MODEL.PARSER = "annotated"
    # The checkpoint of a trained parser.
    cfg.MODEL.PARSER_WEIGHTS = ""
    # Used in place of `annotated` where there are no programs, as for `vsa ask`.
    cfg.MODEL.FALLBACK_PARSER = "grammar"
    # Turns boxes into features: a name in the encoders registry.
    cfg.MODEL.ENCODER = "crop_cnn"
    # The scoring chain: the first scores, and each later one refines.
    cfg.MODEL.SCORERS = ("nscl",)
    # Runs programs on scores: a name in the executors registry.
    cfg.MODEL.EXECUTOR = "batched"
    # The concept learner's losses, which are summed.
    cfg.MODEL.LOSSES = ("answer",)
    # How the concept learner draws images: a name in the samplers registry. Empty: all alike.
    cfg.MODEL.SAMPLER = ""
    # Keeps the statistics of every BatchNorm layer as they are.
    cfg.MODEL.FREEZE_BATCH_NORM = False

    cfg.MODEL.CONCEPTS = node()
    # Dimension of each subspace.
    cfg.MODEL.CONCEPTS.DIM = 64
    # The shift γ of Eq. 1.
    cfg.MODEL.CONCEPTS.GAMMA = 0.85
    # The temperature τ of Eq. 1, 3 and 9.
    cfg.MODEL.CONCEPTS.TAU = 0.25
    # Multiplies the logits of the prior b, so that it settles within a short lesson 1.
    cfg.MODEL.CONCEPTS.PRIOR_SCALE = 5.0

    cfg.PRETRAINED = node()
    # The backbone: a name on the Hugging Face hub, a timm name, or a folder.
    cfg.PRETRAINED.WEIGHTS = BACKBONE
    # Its commit, tag or branch on the hub. Empty: the newest, whose commit the run then keeps.
    cfg.PRETRAINED.REVISION = ""
    # Each object's box is resized to a square with this side, in pixels.
    cfg.PRETRAINED.SIZE = SIZE
    # Where features are taken, as shares of the backbone's layers.
    cfg.PRETRAINED.DEPTHS = DEPTHS
    # Trains the backbone too, in place of caching its features. Meant for a GPU.
    cfg.PRETRAINED.FINE_TUNE = False
    # In fine-tuning, the backbone's learning rate as a share of `SOLVER.BASE_LR`.
    cfg.PRETRAINED.RATE_FACTOR = 0.01

    cfg.ESTIMATOR = node()
    # What the classifier fits to the features: a name in the estimators registry.
    cfg.ESTIMATOR.NAME = "robust"
    # Its parameters, each as a name and a value, as in `["unseen_share 0.2"]`.
    cfg.ESTIMATOR.OPTIONS = ()

    cfg.ROBUST = node()
    # Interventions that an attribute learns to ignore, unless that hurts it.
    cfg.ROBUST.INTERVENTIONS = ("recolor", "invert", "relight")
    # Training objects that are encoded again under each intervention.
    cfg.ROBUST.INTERVENED_OBJECTS = 128

    cfg.DISCOVERY = node()
    # Searches labels of one attribute for shortcuts that nobody labelled. A classifier then trains
    # against them.
    cfg.DISCOVERY.ENABLED = True
    # Above this many training objects, a sample is searched.
    cfg.DISCOVERY.MAX_OBJECTS = 2000
    # Your own words to try, as in `[snow, a ruler]`.
    cfg.DISCOVERY.SUSPECTS = ()
    # A YAML file of further families, words and captions.
    cfg.DISCOVERY.WORDS_FILE = ""
    # Families that are honest evidence, such as `place`. Training does not work against them.
    cfg.DISCOVERY.ALLOW = ()
    # Lets training start from the classes' names, where they mean something.
    cfg.DISCOVERY.CLASS_NAMES = True

    cfg.CURRICULUM = node()
    cfg.CURRICULUM.LESSON1 = node()
    # The share of `SOLVER.MAX_ITER` that lesson 1 takes. At 0, a concept joins the attribute whose
    # queries it answers.
    cfg.CURRICULUM.LESSON1.FRACTION = 0.25
    # The scoring chain of lesson 1.
    cfg.CURRICULUM.LESSON1.SCORERS = ("nscl",)
    # Lesson 1 takes scenes of at most this many objects.
    cfg.CURRICULUM.LESSON1.MAX_OBJECTS = 5
    # Lesson 1 takes programs of at most this depth, with consecutive filters counted once.
    cfg.CURRICULUM.LESSON1.MAX_DEPTH = 5
    cfg.CURRICULUM.NEW_WORDS = node()
    # When `MODEL.WEIGHTS` is taught a new concept, these vary its examples. Each is used only for
    # the attributes that it does not change.
    cfg.CURRICULUM.NEW_WORDS.INTERVENTIONS = ("recolor",)

    cfg.INPUT = node()
    # In training, each edge of a box moves by up to this share of the box's side.
    cfg.INPUT.BOX_JITTER = 0.1

    cfg.DATASETS = node()
    # The one dataset to train on.
    cfg.DATASETS.TRAIN = ()
    # At most one dataset, on which every choice is made.
    cfg.DATASETS.VAL = ()
    # Datasets to report on. Nothing is chosen on them.
    cfg.DATASETS.TEST = ()
    # What reads a label table: a name in the label readers registry.
    cfg.DATASETS.LABEL_READER = "files"

    cfg.LABELS = node()
    # A table of labels, a labelling tool's export, or a folder of those or of class folders.
    cfg.LABELS.FILE = ""
    # The attributes to learn. Empty: every other column, or every field of `PATTERN`.
    cfg.LABELS.ATTRIBUTES = ()
    # Takes labels from a class name or a path, as in `{color}-{shape}`; `*` is any text, and
    # `s?` an s or none.
    cfg.LABELS.PATTERN = ""
    # The folder from which the images' names start. Empty: the folder of `FILE`.
    cfg.LABELS.IMAGE_ROOT = ""
    # The table's column of image names, if it is not `image` or that of a well-known dataset.
    cfg.LABELS.IMAGE_COLUMN = ""
    # The table's column of splits, if it is not `split` and several columns could be.
    cfg.LABELS.SPLIT_COLUMN = ""
    # What other names of splits mean, as in `[field=test, old=skip]`.
    cfg.LABELS.SPLITS = ()
    # The split of all rows, where nothing names one.
    cfg.LABELS.DEFAULT_SPLIT = "train"
    # A column, or a field of `PATTERN`, that rows share if they are not independent, such as the
    # patient or the video. Splits are drawn, and ties and intervals judged, by source.
    cfg.LABELS.SOURCE_COLUMN = ""
    # Compares the images, and takes near-duplicates for one source.
    cfg.LABELS.NEAR_DUPLICATES = True
    # Whether `Red` and `red`, or `2` and `2.0`, are one label: `auto`, `distinct` or `merged`.
    cfg.LABELS.SPELLINGS = "auto"
    # What stands for no label, besides an empty cell. `auto` tells such as `NA` by their column.
    cfg.LABELS.MISSING = ("auto",)
    # The rules by which labels and boxes are read. A run keeps those that it was trained with.
    cfg.LABELS.VERSION = 2
    # Combinations to keep out of training and validation, as in `[[red, cube], [blue, ball]]`.
    cfg.LABELS.HOLD_OUT = ()
    # The share of the held-out rows that stays, to make them rare in place of missing.
    cfg.LABELS.KEEP = 0.0
    # If no row is in the split val, this share of the training images is drawn for it.
    cfg.LABELS.VAL_SHARE = 0.1
    # The same for the split test.
    cfg.LABELS.TEST_SHARE = 0.2
    # The most questions generated about one image of the datasets `labels_scenes_*`.
    cfg.LABELS.QUESTIONS_PER_SCENE = 40

    cfg.DATALOADER = node()
    # Loader processes; 0 loads in the training process.
    cfg.DATALOADER.NUM_WORKERS = 0
    # Questions drawn for each training image; 0 takes them all.
    cfg.DATALOADER.QUESTIONS_PER_IMAGE = 0

    cfg.SOLVER = node()
    # `adamw`, or `sgd` with momentum.
    cfg.SOLVER.OPTIMIZER = "adamw"
    # Steps in all, over every stage.
    cfg.SOLVER.MAX_ITER = 1000
    # Samples in a step, over all processes.
    cfg.SOLVER.IMS_PER_BATCH = 16
    # The peak learning rate.
    cfg.SOLVER.BASE_LR = 0.001
    # SGD's momentum, or AdamW's first beta.
    cfg.SOLVER.MOMENTUM = 0.9
    # Applies to every parameter.
    cfg.SOLVER.WEIGHT_DECAY = 0.0001
    # The share of the steps over which the rate rises from zero.
    cfg.SOLVER.WARMUP_FRACTION = 0.0
    # The share of the steps after which the rate decays.
    cfg.SOLVER.DECAY_START = 0.6
    # How it gets to `GAMMA` times the peak: `linear`, `cosine`, or `step` (at once).
    cfg.SOLVER.DECAY = "linear"
    # The last learning rate, as a share of the peak.
    cfg.SOLVER.GAMMA = 0.0
    # The largest gradient norm of each parameter group; 0 does not clip.
    cfg.SOLVER.CLIP_NORM = 5.0
    # Mixed precision: `off`, `bf16`, or `auto` (bf16 where the CPU or GPU has it).
    cfg.SOLVER.AMP = "off"
    # Steps between checkpoints.
    cfg.SOLVER.CHECKPOINT_PERIOD = 500
    # Ends with the weights that scored best on `DATASETS.VAL` in the last stage.
    cfg.SOLVER.KEEP_BEST = False
    # Stops the last stage after this many evaluations without a new best; 0 never stops.
    cfg.SOLVER.PATIENCE = 0

    cfg.TEST = node()
    # Steps between evaluations on `DATASETS.VAL`; 0 for none.
    cfg.TEST.EVAL_PERIOD = 0
    # The result that choices on `DATASETS.VAL` maximise, as a dotted path. Empty: the task's own.
    cfg.TEST.METRIC = ""
    # Samples in a batch, in each process.
    cfg.TEST.IMS_PER_BATCH = 32
    # In evaluation, each edge of every box moves by up to this share of the box's side.
    cfg.TEST.BOX_JITTER = 0.0
    # `vsa ask` and `vsa describe` answer even about an image unlike those of training.
    cfg.TEST.ANY_IMAGE = False
