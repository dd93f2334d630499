# The model for everyday photographs. It answers without training.
MODEL:
  META_ARCHITECTURE: open_world
  DETECTOR: owlvit
  FALLBACK_DETECTOR: owlvit
  PARSER: open_grammar
  ENCODER: siglip
  SCORERS: [similarity, family]
