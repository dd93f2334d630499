"""The parser `open_grammar`: the forms of a question, around phrases of any words."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from vsa import UserError
from vsa.errors import suggest
from vsa.limits import MAX_OBJECTS, MAX_QUESTION_CHARACTERS, check_limit
from vsa.modeling import Parser
from vsa.structures import Program, Vocabulary
from vsa_open_world.english import words as english
from vsa_open_world.english.phrases import WHOLE_IMAGE, NounPhrase, Phrases
from vsa_open_world.lexicon import KIND, THING, Lexicon

BE = "(?:is|are|was|were)"
PICTURE = "(?:image|picture|photo|photograph|pic|scene|shot|frame)"
THE_PICTURE = f"(?:the|this|that) {PICTURE}"
IT = f"(?:{THE_PICTURE}|it|this|that|these|those)"
# Applied in order. They leave fewer forms to read.
REWRITES = {
    r"^(?:please |(?:can you |could you )?tell me )+| please$": "",
    rf" (?:in|on|within|from) {THE_PICTURE}\b": "",
    r" (?:can|do) (?:you|we|i) see\b| can be seen\b| in total\b": "",
    r" (?:visible|shown|pictured|depicted|present)$": "",
    r"^(?:what is the number of|count(?: the number of| the)?) ": "how many ",
    rf"^(?:(?:can|do) (?:you|we) see|does {THE_PICTURE} (?:contain|show|have|include)|any) ": (
        "is there "
    ),
    rf"^(?:could|can|might|would|may) ({IT}) be ": r"is \1 just ",  # "just" ends the subject
    r"^(?:could|can|might|would|may) (.+?) be ": r"is \1 ",
    r"^(?:does|do) (.+?) (?:look like|looks like|look|seem|appear)(?: to be)? (?!at )": r"is \1 ",
    rf"^{BE} ({IT}) (?:just )?(?:an? )?{PICTURE} of ": r"is \1 just ",
    rf"^{BE} ({IT})(?: {PICTURE})? taken ": r"is \1 just ",
    r"^(what|which) (?:kind|type|sort)s? of ": "what ",
    r"^which ": "what ",
    r"\b(?:with|has|have|having|wearing) no\b": "without",
    rf"^{BE} (?:nobody|no one) ": "is there no person ",
}
ONE_OR_MORE = f"(?:an?|[0-9]+|{'|'.join(english.NUMBERS)})"
DEMONSTRATIVES = ("this", "that", "these", "those")
FAMILY_NAMES = {"game": "sport", "location": "place", "activity": "action", "emotion": "mood"}
WHOLE_FAMILIES = ("place", "room", "sport", "weather", "season", "time of day")
# Where the object of a verb is, as seen from its subject.
OBJECT_PLACES = {"wearing": "in", "riding": "under", "holding": "touching", "carrying": "touching"}
VERBS = ("have", "wear", "hold", "carry", "ride", "contain", "consist", "touch")
COMPARISONS = {
    "more than": "greater_than({}, {})", "fewer than": "less_than({}, {})",
    "less than": "less_than({}, {})", "at least": "negate(less_than({}, {}))",
    "at most": "negate(greater_than({}, {}))", "exactly": "equal_count({}, {})",
    "only": "equal_count({}, {})",
}  # fmt: skip
EXAMPLES = (
    '"Is there a ...?", "How many ...?", "What color is the ...?", "Is the ... left of the ...?" '
    'or "Is this a ...?"'
)


class OpenGrammar(Parser):
    """Its programs may hold any word, so only a model with a text tower can run them."""

    takes_any_word = True

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.lexicon = Lexicon()
        self.phrases = Phrases(self.lexicon)
        self._forms: dict[str, Callable[..., str | None]] = {
            "(?:.* )?how many (.+)": self._count,
            rf"what {BE} (.+) made (?:out )?(?:of|from)": lambda x: self._query("material", x),
            rf"what {BE} (.+) doing": lambda subject: self._query("action", subject),
            rf"what {BE} the ([\w ]+?) of (.+)": self._query,
            rf"what {BE} (the .+)'s (\w+)": lambda owner, family: self._query(family, owner),
            rf"what {BE} the (weather|season|time of day)(?: like)?": self._query,
            rf"where {BE} {IT}(?: taken)?": lambda: self._query("place"),
            rf"what {BE} (.+) ({'|'.join(OBJECT_PLACES)})": self._object_of,
            rf"what {BE}(?: {IT})?": self._main_thing,
            rf"what {BE} (.+)": self._thing_there,
            rf"what (\w+) (.+) {BE} (.+) (?:{'|'.join(OBJECT_PLACES)})": self._query_of_owned,
            rf"what (?!(?:{BE}|does|do|did) )(time of day|\w+)(?: {BE})?(?: (.+))?": self._query,
            rf"{BE} there (more|fewer|less) (?!than)(.+) than (.+)": self._compare,
            rf"{BE} there ({'|'.join(COMPARISONS)}) (.+)": self._amount,
            rf"{BE} there (.+)": self._exist,
            rf"{BE} (.+) and (.+) (?:of )?the same (\w+)": self._same,
            rf"{BE} (.+) the same (\w+) as (.+)": lambda a, family, b: self._same(a, b, family),
            rf"{BE} (.+) (?:(big|larg|small|tall|short)g?er) than (.+)": self._exceeds,
            rf"{BE} (?:all|both|every|each) (.+)": self._all,
            rf"{BE} ({IT}) (.+)": self._about_the_image,
            rf"{BE} (.+)": self._about_a_thing,
            r"(?:does|do|did) (.+)": self._action,
        }

    def parse(self, question: str) -> Program:
        check_limit("The question", len(question), "characters", MAX_QUESTION_CHARACTERS)
        if not (text := english.tidy(question)):
            raise UserError("The question is empty.")
        for pattern, replacement in REWRITES.items():
            text = re.sub(pattern, replacement, text)
        for pattern, build in self._forms.items():
            if (found := re.fullmatch(pattern, text)) and (program := build(*found.groups())):
                return Program.parse(program)
        raise UserError(f"The grammar has no reading of this question. Ask such as {EXAMPLES}.")

    def _objects(self, text: str) -> str:
        return self.phrases.objects(self.phrases.read(text.split()))

    def _the(self, text: str) -> str:
        phrase = self.phrases.read(text.split())
        return self.phrases.the(replace(phrase, definite=True))

    def _count(self, text: str) -> str:
        if found := re.fullmatch(r"more (.+) than (.+)", text):
            return "subtract(count({}), count({}))".format(*map(self._objects, found.groups()))
        if found := re.fullmatch(r"(.+?) (?:does|do) (the .+?) have", text):
            text = f"{found[1]} touching {found[2]}"
        return f"count({self._objects(text)})"

    def _family(self, word: str) -> str:
        name = FAMILY_NAMES.get(word, word if word == "time of day" else english.singular(word))
        if name not in self.lexicon.families:
            hint = suggest(name, self.lexicon.families)
            raise UserError(f"The model has no list of answers for {word!r}. {hint}")
        return name

    def _query(self, word: str, subject: str | None = None) -> str:
        family = self._family(word)
        is_whole = not subject or re.fullmatch(f"{IT}|here", subject)
        if family in self.lexicon.noun_families:
            clause = "" if is_whole else subject
            return f"query[{family}](unique({self._objects(f'{family} {clause}')}))"
        if is_whole or family in WHOLE_FAMILIES:
            return f"query[{family}]({WHOLE_IMAGE})"
        return f"query[{family}]({self._the(str(subject))})"

    def _query_of_owned(self, family: str, owned: str, owner: str) -> str:
        return self._query(family, f"{owned} touching {owner}")

    def _main_thing(self) -> str:
        return f"query[{KIND}](unique(filter[{THING}](scene)))"

    def _thing_there(self, place: str) -> str | None:
        program = f"query[{KIND}](unique({self._objects(f'{THING} that is {place}')}))"
        return program if "intersect(" in program else None

    def _object_of(self, subject: str, verb: str) -> str:
        noun, family = ("clothing", "clothing") if verb == "wearing" else (THING, KIND)
        places = f"relate[{OBJECT_PLACES[verb]}]({self._the(subject)})"
        return f"query[{family}](unique(intersect(filter[{noun}](scene), {places})))"

    def _compare(self, direction: str, first: str, second: str) -> str:
        counts = (f"count({self._objects(text)})" for text in (first, second))
        return COMPARISONS[f"{direction} than"].format(*counts)

    def _amount(self, comparison: str, text: str) -> str | None:
        phrase = self.phrases.read(text.split())
        if phrase.number is None:
            return None
        check_limit("The question", phrase.number, "objects", MAX_OBJECTS)
        count = f"count({self.phrases.objects(phrase)})"
        return COMPARISONS[comparison].format(count, f"number[{phrase.number}]")

    def _exist(self, text: str) -> str:
        if text.startswith(("no ", "not ")):
            return f"negate({self._exist(text.partition(' ')[2])})"
        if found := re.fullmatch(
            rf"({ONE_OR_MORE} .+?) and ({ONE_OR_MORE} .+)", text
        ) or re.fullmatch(r"(an? \w+) and (\w+)", text):
            return "both({}, {})".format(*map(self._exist, found.groups()))
        return self._amount("exactly", text) or f"exist({self._objects(text)})"

    def _same(self, first: str, second: str, family: str) -> str:
        return f"equal[{self._family(family)}]({self._the(first)}, {self._the(second)})"

    def _exceeds(self, first: str, stem: str, second: str) -> str:
        scale = "large" if stem in ("big", "larg") else stem
        return f"member({self._the(first)}, beyond_all[{scale}]({self._objects(second)}))"

    def _all(self, text: str) -> str | None:
        subject, claim = self.phrases.split(text.split())
        everyone = self.phrases.objects(replace(subject, definite=False))
        those = self.phrases.objects(replace(subject, definite=False, clause=claim))
        lacking = f"exist(difference({everyone}, {those}))"
        return f"both(exist({everyone}), negate({lacking}))" if claim else None

    def _about_the_image(self, subject: str, text: str) -> str | None:
        """In "Is this man happy?", "this" is no subject, and the next form reads the question."""
        words = text.removeprefix("just ").split()
        is_pronoun = subject not in DEMONSTRATIVES or text.startswith("just ")
        if not (is_pronoun or words[0] in english.FUNCTION_WORDS or len(words) == 1):
            phrase = self.phrases.read(words)
            is_person = self.lexicon.is_kind_of(words[0], "person")
            if phrase.clause or is_person or self.phrases.is_quality(words[-1]):
                return None
        is_noun = words[0] not in english.FUNCTION_WORDS and not (
            subject not in DEMONSTRATIVES or (len(words) == 1 and self.phrases.is_quality(words[0]))
        )
        if is_noun and "or" not in words:
            words = english.with_article(" ".join(words)).split()
        return self._choice(WHOLE_IMAGE, words)

    def _about_a_thing(self, text: str) -> str | None:
        if text.startswith("the weather "):
            return self._choice(WHOLE_IMAGE, text.split()[2:])
        subject, claim = self.phrases.split(text.split())
        return self._statement(subject, claim)

    def _action(self, text: str) -> str | None:
        """The verb is the last word before its object, as in "the big dog chase a ball"."""
        if found := re.fullmatch(rf"(the .+?) not ((?:{'|'.join(VERBS)}) .+)", text):
            return (affirmed := self._action(" ".join(found.groups()))) and f"negate({affirmed})"
        words = text.split()
        phrase = self.phrases.read(words)
        verb = len(words) - len(phrase.clause) - 1
        known = [i for i, word in enumerate(words) if word in VERBS and i]
        if known or words[0] in english.PRONOUNS:
            verb = known[0] if known else 1
        elif phrase.plural:  # either the subject is, or a bare object
            verb += 1 if phrase.clause or " " not in phrase.noun else -1
        if not 0 < verb < len(words):
            return None
        claim = [english.as_participle(words[verb]), *words[verb + 1 :]]
        return self._statement(self.phrases.read(words[:verb]), claim)

    def _statement(self, subject: NounPhrase, claim: list[str]) -> str | None:
        if not subject.definite:  # "Is a dog on the bed?"
            those = self.phrases.objects(replace(subject, clause=subject.clause + claim))
            if subject.number is None:
                return f"exist({those})"
            check_limit("The question", subject.number, "objects", MAX_OBJECTS)
            return COMPARISONS["exactly"].format(f"count({those})", f"number[{subject.number}]")
        return self._choice(self.phrases.the(subject), claim) if claim else None

    def _choice(self, subject: str, claim: list[str]) -> str:
        """Yes or no; or, for "black or white", the option that fits best."""
        options = [part.split() for part in " ".join(claim).removesuffix(" or not").split(" or ")]
        if len(options) == 1:
            return self.phrases.claim(subject, options[0])
        first, *others = (
            f"option[{re.sub('^an? ', '', ' '.join(words))}]({self.phrases.claim(subject, words)})"
            for words in options
        )
        for other in others:
            first = f"either({first}, {other})"
        return first
