"""What a change does, and whether this repository has seen the like.

`survey.survey` reads a commit, `reach.reach` sums the marks up, and `risk.assess` weighs them
against `past.Precedents`. `flows/` follows values through code and commands. What they all look
for is data, in `rules/`.
"""
