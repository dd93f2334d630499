# Experiment II with Detectron2's RetinaNet in place of YOLOv1.
_BASE_: subtraction_detectron2.yaml
OUTPUT_DIR: output/correctness/algebra_detectron2
DATASETS:
  TRAIN: [algebra_correct_train]
  VAL: [algebra_correct_val]
  TEST: [algebra_correct_test, algebra_random_test]
