"""Fill gaps with the bundled English model."""

from birnn import Filler

filler = Filler.from_pretrained()

result = filler.fill("She opened the ____ and went in.", top_k=3)
for candidate in result.gaps[0].candidates:
    print(f"{candidate.text:8} {candidate.score:.3f}")

print(filler.fill("It was a da#k and st##my night.", gap_char="#").filled)
print(filler.fill("[- - -]ter opened the d[..]r and [- - -]", notation="leiden").filled)
print(filler.fill("He sat on the ____ by the ____.", bank=["fire", "hat", "floor"]).filled)
for review in filler.review("She op[ened] the d[ee]r and went in."):
    print(review.reading, f"{review.score:.3f}", review.rivals[0].text)
print(filler.fill("He took off his ____.", candidates=["hat", "house", "overcoat"]).gaps[0].chosen)
