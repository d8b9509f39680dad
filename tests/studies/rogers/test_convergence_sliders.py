import pandas as pd

from retailcausal.studies.rogers.figures.convergence import width_strength_sliders


def test_each_slider_shows_its_own_part_of_the_grid():
    index = pd.MultiIndex.from_product([[0.1, 0.5], [0, 3, 9]], names=["strength", "width"])
    grid = pd.DataFrame({"nll": [1.0] * 3 + [2.0] * 3, "kl": [1.0, 3, 7] * 2}, index)
    figure = width_strength_sliders(grid.assign(loss=grid.sum(axis=1)), 9, 0.1)
    assert figure.data[2].text[2] == "8.0<br>drop 75%"
    widths, strengths = figure.layout.sliders
    assert (widths.active, strengths.active) == (1, 0)
    assert widths.steps[0].args[0] == {"selectedpoints": [[0, 1]] * 3}
    assert strengths.steps[1].args[0]["y"] == [[2, 2, 2], [1, 3, 7], [3, 5, 9]]
