# No word has to be listed here. A listed one gains rivals, against which it is judged.
# Lists are written as text, with commas.

# Words that exclude each other. The first families answer questions such as "What color is ...?".
families:
  color: black, white, gray, brown, red, orange, yellow, green, blue, purple, pink
  material: wood, metal, plastic, glass, fabric, leather, paper, stone, brick, ceramic
  pattern: plain, striped, spotted, plaid, floral
  shape: round, square, rectangular, oval, triangular, octagonal
  size: small, large
  action: standing, sitting, lying down, walking, running, jumping, flying, swimming, eating
  mood: happy, sad, angry, serious
  weather: sunny, cloudy, raining, snowing, foggy
  season: spring, summer, autumn, winter
  time of day: daytime, nighttime
  room: kitchen, bathroom, bedroom, living room, dining room, office, classroom
  sport: >-
    baseball, tennis, soccer, football, basketball, golf, frisbee, skiing, snowboarding, surfing,
    skateboarding
  place: >-
    kitchen, bathroom, bedroom, living room, dining room, office, classroom, restaurant, store,
    market, street, highway, parking lot, train station, airport, harbor, beach, ocean, lake, park,
    garden, farm, field, forest, desert, mountain, ski slope, zoo, stadium, sports field, workshop
  # Opposites
  age: young, old
  height: short, tall
  cleanliness: clean, dirty
  wetness: wet, dry
  fullness: empty, full
  openness: open, closed
  power: turned on, turned off
  wakefulness: awake, asleep
  cooking: raw, cooked
  damage: intact, broken
  era: modern, vintage
  reality: real, fake
  light: bright, dark
  sharpness: clear, blurry
  crowding: busy, deserted
  shelter: indoors, outdoors

# The nouns' family, by category. A category is also a noun, and a question: "What animal is it?"
things:
  person: ""
  animal: bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, fish, pig, monkey, lion
  vehicle: bicycle, car, motorcycle, airplane, bus, train, truck, boat
  fruit: banana, apple, orange, strawberry, grape, lemon
  vegetable: broccoli, carrot, tomato, potato, lettuce
  meal: sandwich, hot dog, pizza, donut, cake, bread, salad, meat, pasta
  tableware: bottle, wine glass, cup, bowl, plate, fork, knife, spoon
  furniture: chair, couch, bed, table, bench, cabinet, shelf
  appliance: microwave, oven, toaster, refrigerator, sink, toilet, lamp
  device: tv, laptop, computer mouse, remote, keyboard, cell phone, clock
  bag: backpack, handbag, suitcase
  clothing: hat, shirt, jacket, dress, pants, shoe, tie
  equipment: >-
    frisbee, skis, snowboard, ball, kite, baseball bat, baseball glove, skateboard, surfboard,
    tennis racket
  structure: building, window, door, fence, sign, traffic light, fire hydrant, parking meter
  plant: tree, flower, potted plant
  item: umbrella, book, vase, scissors, teddy bear, toothbrush, pillow, box

# Narrower words, and other words for the same. These never compete with the word before them,
# and they belong to its family.
kinds:
  person: >-
    man, woman, child, boy, girl, baby, kid, toddler, lady, guy, gentleman, male, female, adult,
    teenager, human, player, skier, surfer, skateboarder, snowboarder, rider, passenger, pedestrian,
    worker, officer, soldier, student, chef, athlete, batter, friend, spectator
  food: fruit, vegetable, meal
  dog: puppy
  cat: kitten
  cow: bull, calf, cattle, ox
  sheep: lamb, ram, goat
  horse: pony, foal
  bird: duck, goose, swan, seagull, pigeon, parrot, chicken, owl
  airplane: plane, jet, aircraft, airliner, jetliner
  bicycle: bike
  motorcycle: bike, motorbike, scooter, moped
  car: taxi, van, automobile, suv
  truck: van, lorry, pickup
  train: locomotive, tram, trolley, engine
  boat: ship, sailboat, canoe, ferry, yacht
  couch: sofa
  chair: seat, stool, armchair
  table: desk, counter
  tv: television, monitor, screen, computer
  laptop: computer
  cell phone: cellphone, smartphone, telephone
  refrigerator: fridge
  oven: stove
  cup: mug, glass
  glass: glasses
  plate: dish, tray, platter
  donut: doughnut, pastry
  cake: cupcake, dessert, pastry
  sandwich: burger, hamburger
  handbag: purse
  suitcase: luggage
  teddy bear: toy, doll, stuffed animal
  hat: cap, helmet
  jacket: coat, suit, blazer
  shirt: t-shirt, sweater, top, jersey
  pants: jeans, shorts, trousers
  tie: necktie
  tennis racket: racquet
  building: house, tower, church, skyscraper
  gray: grey, silver
  brown: beige, tan
  white: cream
  yellow: gold, golden, blond, blonde
  blue: navy, teal, turquoise
  red: maroon, crimson
  purple: violet
  wood: wooden
  metal: metallic, steel, iron
  fabric: cloth, cotton, wool, woolen
  stone: concrete, marble
  ceramic: porcelain
  paper: cardboard
  spotted: dotted
  round: circular
  small: little, tiny
  large: big, huge, giant
  standing: standing up
  sitting: seated, sitting down
  lying down: lying, laying, laying down, sleeping
  eating: grazing
  happy: smiling, laughing
  cloudy: overcast
  raining: rainy
  snowing: snowy
  autumn: fall
  daytime: day, daylight
  nighttime: night
  dirty: messy
  clean: tidy, neat
  closed: shut
  turned on: "on, lit"
  turned off: "off"
  raw: uncooked
  vintage: antique, old-fashioned
  fake: artificial
  busy: crowded
  indoors: inside, indoor
  outdoors: outside, outdoor
  bathroom: restroom
  store: shop, supermarket
  market: marketplace
  street: city, town, road
  ocean: sea

# Surroundings, which have no useful box. The places above are among them.
settings: >-
  air, area, background, bay, center, city, corner, country, countryside, course, court, crowd,
  day, dirt, distance, enclosure, floor, foreground, front, game, grass, ground, habitat, hill,
  hillside, home, land, lawn, line, lot, meadow, middle, night, pasture, path, pen, plain, pond,
  pool, rain, river, road, room, row, runway, sand, savanna, sea, shade, shore, side, sidewalk, sky,
  slope, snow, station, sun, town, track, trail, wall, water, wave, wild, wood, yard, neighborhood
