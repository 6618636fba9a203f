"""What a change is able to do, and whether this repository has seen the like.

`survey.marks` reads a commit, `reach.reach` sums the marks up, and `risk.assess` weighs them
against a `past.Past`. What they look for is data, in `rules/`.
"""
