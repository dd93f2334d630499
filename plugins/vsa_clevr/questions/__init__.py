"""Questions about a scene: CLEVR's program shapes and file format, in our own wording.

``groups`` finds what can be said about a scene, ``families`` picks questions with balanced
answers, and ``programs`` and ``wording`` write a question as steps and as English.
"""

from vsa_clevr.questions.generate import generate_questions

__all__ = ["generate_questions"]
