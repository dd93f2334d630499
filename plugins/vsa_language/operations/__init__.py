"""The operations that people's questions need beyond the basic ones.

Shapes: G steps, N object slots, C concepts, K attributes. A pair table (G, N, N) holds in entry
(i, j) the logit that j stands in some relation to i.
"""

# The names in each module. Listing them here lets them be registered without importing PyTorch.
NAMES = {
    "values": "number add subtract gap even negate both concept same_concept having option either",
    "groups": (
        "relate_any relate_all same_any commonest rarest tallied common besides distinct matching "
        "attribute matching_in most_alike identical odd uniform varieties"
    ),
    "geometry": (
        "extreme beyond_any beyond_all region middle nearest farthest isolated closest_pair "
        "next_to touching between hidden_by hiding"
    ),
}
