"""From English to the answer, on scenes small enough to work out by hand."""

import pytest

from plugins.language.true_scenes import answer, true_tables
from vsa import UserError
from vsa.structures import Vocabulary
from vsa_language.grammar.parser import GrammarParser
from vsa_language.operations import NAMES
from vsa_nscl.executors.batched import BatchedExecutor
from vsa_nscl.executors.reference import ReferenceExecutor
from vsa_nscl.executors.symbolic import SymbolicExecutor

SOLIDS = {  # in an image of 400 by 200, from left to right; lower is further to the front
    (20, 100, 40, 120): "small red metal cube",
    (100, 80, 160, 140): "large red rubber sphere",
    (140, 70, 170, 100): "small blue rubber sphere",  # partly behind the one before
    (210, 70, 260, 160): "large blue metal cylinder",
    (270, 150, 292, 172): "small red metal cube",
    (370, 20, 388, 38): "small green rubber cube",
}
ABOUT_SOLIDS = """
    Are there three cubes? yes | Are there 2 cubes? no | Is there exactly one cylinder? yes
    Are there at least 3 red things? yes | Are there at most two red things? no
    Is there more than one ball? yes | Are there fewer than two balls? no
    Are half of the objects red? yes | Are most of the cubes metal? yes
    Are more than half of the objects blue? no | Is there an even number of cubes? no
    Are there no yellow things? yes | Are none of the balls metal? yes | Is there nothing green? no
    Is every cube small? yes | Is everything small? no | Are there only cubes? no
    Isn't the cylinder blue? yes | Is the cylinder not blue? no | How many things aren't red? 3
    Is there anything green? yes | Is a cylinder present? yes | Is a gray ball in the picture? no
    Is there a gray ball or a cylinder? yes | Is there a gray ball and a cylinder? no
    Is the cylinder the only blue thing? no | Is the cylinder the only large metal thing? yes

    Is the cylinder shiny or matte? metal | Is the green thing a ball or a cube? cube
    Are there more cubes or balls? cube | Are there fewer red, blue or green things? green
    Are there more green or red cubes? red | Are most of the cubes matte or shiny? metal
    Which is larger, the green cube or the cylinder? cylinder
    Is the cylinder closer to the blue ball or the green cube? sphere
    What is the most common color? red | Which shape is the least common? cylinder
    Which color appears twice? blue | What color are most of the cubes? red
    Is blue the most common color? no | How many things are the most common shape? 3
    Is the most common shape a cube? yes | What is the farthest ball from the cylinder? red
    How many different colors are there? 3 | How many colors of cubes are there? 2
    How many different shapes are blue? 2 | What colors are the metal cubes? red
    What do the metal cubes and the big ball have in common? red
    What do the balls have in common? rubber | What color is shared by a ball and a cylinder? blue

    Is there a matching pair? yes | Are any two balls identical? no
    How many matching pairs are there? 1 | What color are the two identical objects? red
    How many things have the same color and material? 2 | Are any of the balls the same color? no
    Which cube is the odd one out? green | What shape is the object with a unique color? cube
    Are the balls the same material? yes | Are the balls the same size and material? no
    Are there three things of the same color? yes | Are there four things of the same color? no
    Are most of the objects the same color? no | Are there two matching pairs? no
    Are the cubes not the same color? yes | Are the red things the same size as the balls? no
    Is there a thing that is green and a ball? no | The cylinder is blue too, right? yes
    The red ball is large, right? yes | Is the red ball larger than any other thing? no
    What color is the largest cube on the right? red
    Are there more red than green cubes? yes | Are there more big cubes than small ones? no

    What is the largest object? cylinder | What color is the second largest thing? red
    What color is the smallest cube? green | What color is the larger ball? red
    Is the red ball larger than the green cube? yes | Is the cylinder larger than the red ball? no
    How many things are smaller than the cylinder? 4 | What is the tallest thing? cylinder
    How many of the three largest objects are blue? 2
    What is the leftmost object? cube | What color is the third object from the right? blue
    What color is the cube in the back right? green
    How many things are on the left? 3 | What is in the middle? cylinder
    What is nearest to the cylinder? cube | Which ball is farthest from the cylinder? red
    What color is the thing next to the red ball? blue | Is the green cube next to a ball? no
    Is the blue ball touching the red ball? yes | Is the cylinder touching a ball? no
    What shape are the two objects closest to each other? sphere | Which cube is by itself? green
    What color is the thing between the leftmost cube and the blue ball? red
    Is the green cube between the balls? no | The blue ball is behind what color ball? red
    What color is the thing farthest from the others? green
    How many things are partly hidden? 1 | What color is the ball hidden by the red ball? blue
    Is the red ball hidden? no | What color is the thing covering the blue ball? red
    How many things are left of the balls? 1 | How many things are left of a ball? 2
    What is directly left of the cylinder? sphere | Is the cylinder above the green cube? no
    Is there a cube behind the cylinder that is also green? yes
    How many things are the same color as the balls? 3 | Is the cylinder bigger than the cubes? yes
    Is the number of cubes smaller than the number of balls? no

    What is the number of cubes plus the number of balls? 5 | How many cubes minus cylinders? 2
    How many more cubes are there than balls? 1
    What is the difference between the number of cylinders and the number of red things? 2
    There is a green cube. What size is the cube? small | I see a cylinder; is it blue? yes
    There are two balls. What color is the smaller one? blue
    There are two balls; one is red. What color is the other? blue
    There is a green cube; how many other cubes are there? 2
    There are two balls. How many are red? 1 | There are three cubes. Which is the smallest? green
    There is a green cube. Is the cube left of the cylinder? no
    If you remove the green cube, is the rightmost red thing left of a cube? no
    Of the small things, how many are red? 2 | If you remove the cubes, how many are left? 3
    Two things are blue; what shape is the smaller of the two? sphere
    Two things are blue, one is a ball, what shape is the remaining one? cylinder
    There is a green thing. What shape is that object? cube
    There is a cylinder and a green cube; are they the same size? no
    There is a blue ball; is there another thing of the same color and shape? no
    After removing the cubes, what size is the remaining metal thing? large

    The cylinder is right of how many balls? 2 | The cylinder has how many cubes behind it? 2
    The green cube is the same material as how many other things? 2
    The cylinder's color is the same as how many other things? 1
    The cylinder shares the color of what other thing? sphere | There are how many balls? 2
    The blue ball is hidden by a thing of what color? red | What is the red ball hiding? sphere
    The cylinder is directly right of what color ball? blue
    What color ball is the cylinder closest to? blue
    There are two metal cubes of what color? red
    What color is the ball with a ball to its left? blue
    Does the cylinder have a cube behind it? yes
    Does the cylinder have two balls to its left? yes
    Do the balls touch? yes | How many things obscure another thing? 1 | Which ball is hiding? blue
    Is the red ball closer than the blue ball? yes | Is the green cube higher than the balls? yes
    Is the cylinder further left than the green cube? yes
    What is just left of the cylinder? sphere
    What color is the thing right behind the red ball? blue | What is in the top right corner? cube
    How many things are to the right and in front of the red ball? 2
    How many things are to the left or in front of the red ball? 3
    What is directly behind and to the left of the cylinder? sphere
    What color is the cube the furthest back? green | How many cubes are west of the cylinder? 1
    What color is the first ball from the right? blue | How many things are next to the balls? 1

    How many things are not the same color as the cylinder? 4
    How many things are the same shape as the red cubes? 1
    Which cube does not have another thing of the same color? green
    What color is the thing that is unique in shape? blue | Which color is unlike the others? green
    Which cube does not match the others? green | How many things are shaped like a ball? 2
    What color is the thing not shaped like the others? blue | Do the balls differ in size? yes
    How many things are identical to the leftmost cube? 1 | Are the balls all different? yes
    Is the cylinder the same color or size as the blue ball? yes
    Is the cylinder the same color or size as the green cube? no
    Is the cylinder's size the same as the red ball's? yes | Is the cylinder's color red? no
    Is there a cube and a ball that are the same color? yes
    Is there a cube and a cylinder that are the same color? no
    How many things have the same size and shape? 3 | Is one of the cubes red? yes
    Is exactly one of the cubes red? no | The two balls the same size? no

    Which color is on only one thing? green | Which color is shared by two things? blue
    Which color repeats among the cubes? red | What color appears on more than two things? red
    How many colors occur just once? 1 | How many colors appear more than once? 2
    Are any colors repeated? yes
    Which object shape is rarest? cylinder | What is the commonest metal color? red
    How many things are the same color as the color with the most things? 3
    Which color has both a cylinder and a ball? blue | Which shape comes in large and small? sphere
    Are there three of each material? yes | Are there at least two of each color? no
    Is there an equal number of each material? yes | Is there an equal number of each shape? no
    Are there more red things than any other color? yes
    Are there more balls than anything else? no
    Are a third of the things balls? yes | Are two thirds of the cubes green? no
    Are there between two and four cubes? yes | Are there no more than two cubes? no
    Are there several cylinders? no | Are there 2 or 3 balls? 2 | Is neither ball metal? yes
    Are there three cubes, two balls and a cylinder? yes | Are there cubes and gray things? no
    Is there both a red and a green ball? no | Are there two of the same shape? yes
    Are there at least as many cubes as red things? yes
    Is the number of cubes greater than balls? yes
    Is there an equal number of cubes, balls and red things? no
    Are there more cubes on the right than on the left? yes | Are more cubes green or red? red
    Are there more cubes or balls left of the cylinder? sphere
    Are there more red cubes or green? red
    Which color has fewer cubes, red or green? green | Are the cubes mostly metal? yes
    Is the red or blue ball smaller? blue | Is the cylinder nearer to the red or blue ball? blue
    What color is the cylinder, red or blue? blue | Is the cylinder matte rather than metal? no
    Cubes plus balls equals? 5 | What do you get if you subtract the balls from the cubes? 1
    How many more cubes are there compared to cylinders? 2

    Could you tell me whether there is a cylinder? yes | Tell me what color the cylinder is. blue
    Any gray balls? no | Number of cubes? 3 | Color of the cylinder? blue
    Is the cylinder red or not? no
    How many cubes of all colors and sizes do we have? 3 | How many things are of red color? 3
    What is the green thing made of that is behind the cylinder? rubber
    What is the color the cylinder? blue | How many non cubes are on the table? 3
"""
CARDS = Vocabulary(
    ("number", "color", "shading", "shape"),
    ("1", "2", "3", "red", "green", "solid", "striped", "oval", "diamond"),
)
ABOUT_A_CARD = """
    What number is the card? 3 | What is the shading? striped | What color is this? red
    Is it an oval? yes | Is the number two? no | Is the card solid or striped? striped
    Are there three ovals? yes | Does the card have 2 ovals? no | How many ovals are there? 3
    How many shapes are on the card? 3 | How many cards are there? 1 | Are there 3 cards? no
    What is the number of red cards? 1 | How many 3s are there? 1
    Is this one striped? yes | Is that a diamond? no
"""
PIECES = Vocabulary(("color", "piece"), ("white", "black", "king", "queen", "pawn"))
BOARD = {
    (10, 50, 30, 80): "white pawn",
    (40, 20, 65, 80): "black king",
    (150, 130, 175, 180): "white queen",
    (200, 150, 220, 180): "white pawn",
}
ABOUT_A_BOARD = """
    How many pieces are on the board? 4 | Which piece is the tallest? king
    What piece is next to the queen? pawn | Is the queen left of the king? no
    Are there more white or black pieces? white | How many different pieces are there? 3
    What is the closest piece to the king? pawn
    How many pawns does white have? 2 | What is the rightmost piece? pawn
    Does black have a queen? no | Does white have two pawns? yes
    Does white have more pieces than black? yes
"""


def pairs(table):
    entries = [entry.strip() for line in table.splitlines() for entry in line.split("|")]
    return [tuple(entry.rsplit(" ", 1)) for entry in entries if entry]


def tables_of(vocabulary, objects):
    boxes = list(objects)
    places = {"left": lambda b: -b[0] - b[2], "right": lambda b: b[0] + b[2]}
    places |= {"front": lambda b: b[3], "behind": lambda b: -b[3]}
    scene = {
        "objects": [
            dict(zip(vocabulary.attributes, o.split(), strict=True)) for o in objects.values()
        ],
        "relationships": {
            name: [[j for j, b in enumerate(boxes) if place(b) > place(a)] for a in boxes]
            for name, place in places.items()
        },
    }
    return true_tables(scene, vocabulary, boxes, (400, 200))


def answers(parser, table, objects, executor=None):
    tables, executor = tables_of(parser.vocabulary, objects), executor or BatchedExecutor()
    return [
        (question, answer(executor, parser.parse(question), tables, parser.vocabulary))
        for question, _ in pairs(table)
    ]


@pytest.mark.parametrize("executor", [BatchedExecutor, ReferenceExecutor, SymbolicExecutor])
def test_questions_about_solids(vocabulary, executor):
    given = answers(GrammarParser(vocabulary), ABOUT_SOLIDS, SOLIDS, executor())
    assert set(given) - set(pairs(ABOUT_SOLIDS)) == set()


def test_two_pairs_of_twins_are_not_four_alike(vocabulary):
    twins = {(x, 0, x + 20, 20): "small red metal cube" for x in (0, 50)}
    twins |= {(x, 0, x + 20, 20): "small blue rubber cube" for x in (100, 150)}
    table = """
        Are there two identical objects? yes | Are there three identical objects? no
        Are the cubes identical? no | Are the red cubes identical? yes
        Are there two matching pairs? yes | Do three things have the same color and size? no
    """
    assert answers(GrammarParser(vocabulary), table, twins) == pairs(table)


def test_the_symbolic_executor_takes_the_nearest_of_several(vocabulary):
    table = "What color is the ball left of the cylinder? blue"
    assert answers(GrammarParser(vocabulary), table, SOLIDS, SymbolicExecutor()) == pairs(table)


def test_those_questions_use_every_operation(vocabulary):
    parse = GrammarParser(vocabulary).parse
    used = {step.operation for question, _ in pairs(ABOUT_SOLIDS) for step in parse(question).steps}
    assert set(" ".join(NAMES.values()).split()) - used == set()


def test_numerals_that_are_concepts():
    card = {(0, 0, 400, 200): "3 red striped oval"}
    assert answers(GrammarParser(CARDS), ABOUT_A_CARD, card) == pairs(ABOUT_A_CARD)
    _, warnings = GrammarParser(CARDS).parse_with_warnings("Are there 3 ovals?")
    assert warnings == ("Read '3' as the concept, not as a number.",)


def test_a_vocabulary_without_relations_takes_them_from_boxes():
    assert answers(GrammarParser(PIECES), ABOUT_A_BOARD, BOARD) == pairs(ABOUT_A_BOARD)


@pytest.mark.parametrize(
    ("question", "expected", "reason"),
    [
        ("How many shapes are there?", "3", "kinds or objects"),
        ("How many red and blue things are there?", "5", "either or both"),
        ("What color is the funny cylinder?", "blue", "'funny' is unknown"),
        ("What color is of the cylinder?", "blue", "It was read as 'what color"),
        ("what color the cylinder has, my friend", "blue", "'friend' is unknown"),
        ("Is the cylinder steel?", "yes", "'steel' is unknown"),
        ("How many things have no corners?", "2", "'have no corners' is unknown"),
        ("What shape matches the cylinder?", "sphere", "'match' needs an attribute"),
        ("If the balls were gray, how many cubes are there?", "3", "Only 'how many cubes"),
    ],
)
def test_a_guess_needs_the_key_and_says_why_it_is_one(vocabulary, question, expected, reason):
    with pytest.raises(UserError):
        GrammarParser(vocabulary).parse(question)
    program, warnings = GrammarParser(vocabulary, guess=True).parse_with_warnings(question)
    assert answer(BatchedExecutor(), program, tables_of(vocabulary, SOLIDS), vocabulary) == expected
    assert any(reason in text and "is a guess" in text for text in warnings)


def test_guessing_changes_no_question_that_has_a_reading(vocabulary):
    strict, guessing = GrammarParser(vocabulary), GrammarParser(vocabulary, guess=True)
    for question, _ in pairs(ABOUT_SOLIDS):
        assert guessing.parse_with_warnings(question) == (strict.parse(question), ())
