"""The ledger's rows for the "Results" of Rogers (2020), judged on a run of his protocol."""

from functools import partial

import pandas as pd

from retailcausal.publishing.claims import Claim, outcome
from retailcausal.studies.rogers.checks import paired_gap
from retailcausal.studies.rogers.protocol import NETWORKS, Protocol

_claim = partial(Claim, data="Simulated survey")


def judge(
    protocol: Protocol, resampled: Protocol, samples: int, constant: pd.Series
) -> list[Claim]:
    """All the rows.

    ``resampled`` is the full Vadam network with more ``samples``, on the protocol's first
    splits. ``constant`` is a constant forecast's held-out NLL on each split.
    """
    return [
        *_first_epoch(protocol),
        *_last_epoch(protocol, constant),
        *_vadam(protocol, resampled, samples),
    ]


def _first_epoch(protocol: Protocol) -> list[Claim]:
    bd, sm, assortment = protocol.first_epoch_drop().loc["flipout", list(NETWORKS[1:])]
    start = protocol.at_epoch(1).mean()
    excess = start["flipout", "full"] - start["vadam", "full"]
    kl = protocol.at_epoch(1, "kl")["flipout", "full"].mean()
    return [
        _claim(
            id="R-first-epoch-drop",
            claim="Under Flipout, removing BD cuts the first epoch's loss sharply.",
            printed="62.5%",
            ours=f"{bd:.1%}",
            rule="The mean drop is at least 40%. Partly: at least 20%.",
            on_stand_in=outcome(bd >= 0.4, bd >= 0.2),
        ),
        _claim(
            id="R-other-removals",
            claim="Under Flipout, removing SM or AS helps less than removing BD.",
            printed="Figure 5",
            ours=f"First-epoch drops: BD {bd:.1%}, SM {sm:.1%}, AS {assortment:.1%}",
            rule="Both drops are under half of BD's. Partly: under BD's.",
            on_stand_in=outcome(max(sm, assortment) < bd / 2, max(sm, assortment) < bd),
        ),
        _claim(
            id="R-flipout-starts-higher",
            claim="Flipout's loss starts above Vadam's, mainly because of the KL.",
            printed="Figure 5",
            ours=f"Higher by {excess:.1f} nats a row; the KL adds {kl:.1f}",
            rule="It starts higher, and the KL is over half of the gap. Partly: higher.",
            on_stand_in=outcome(0 < excess < 2 * kl, excess > 0),
        ),
    ]


def _last_epoch(protocol: Protocol, constant: pd.Series) -> list[Claim]:
    ends = protocol.validation_table()
    change = (ends["mean"]["flipout"] / ends["mean"]["flipout", "full"] - 1).abs().max()
    lowest = ends["lowest"].unstack().mean(axis=1)
    both, flipout, vadam = lowest[["both", "flipout", "vadam"]]
    skill = paired_gap(constant, protocol.held_out()["flipout", "full"])
    return [
        _claim(
            id="R-final-loss",
            claim="Removing any one node makes almost no difference to the final loss.",
            printed="Flipout: 8.03 to 8.19",
            ours=f"Flipout's mean validation loss moves by at most {change:.1%}",
            rule="Each removal changes it by less than 5%. Partly: less than 10%.",
            on_stand_in=outcome(change < 0.05, change < 0.1),
        ),
        _claim(
            id="R-table2-order",
            claim="Both reaches the lowest validation loss, then Flipout, then Vadam.",
            printed="Full network: 7.73, 8.19, 10.05",
            ours=f"Mean of the four networks' minima: {both:.2f}, {flipout:.2f}, {vadam:.2f}",
            rule="The minima come in that order. Partly: Both is lowest, or Vadam highest.",
            on_stand_in=outcome(
                both < flipout < vadam,
                both < min(flipout, vadam) or vadam > max(both, flipout),
            ),
        ),
        _claim(
            id="R-predicts",
            claim="The network predicts firm performance from the survey.",
            printed="Implied; no baseline is reported",
            ours=f"Held-out log-likelihood against a constant: {_with_error(skill)}",
            rule="Full Flipout beats a constant by two standard errors. Partly: by any margin.",
            on_stand_in=_clear(skill),
        ),
    ]


def _vadam(protocol: Protocol, resampled: Protocol, samples: int) -> list[Claim]:
    rise, training_rise = (protocol.rise(c)["vadam"].mean() for c in ("val_loss", "loss"))
    start, held_out = protocol.at_epoch(1)["vadam"], protocol.held_out()
    harm = paired_gap(start["no BD"], start["full"])
    more = paired_gap(held_out["vadam", "full"], resampled.held_out()["vadam", "full"])
    both = paired_gap(held_out["flipout"].mean(axis=1), held_out["both"].mean(axis=1))
    margin = "by two standard errors. Partly: by any margin."
    return [
        _claim(
            id="R-vadam-rises",
            claim="Under Vadam alone, the loss falls quickly and then rises.",
            printed="Figure 5",
            ours=f"Validation loss rises by {rise:.2f} nats a row, training by {training_rise:.2f}",
            rule="Averaged over the four networks, the smoothed validation loss ends more than "
            "0.25 above its low point. Partly: more than 0.1.",
            on_stand_in=outcome(rise > 0.25, rise > 0.1),
        ),
        _claim(
            id="R-vadam-removal",
            claim="Under Vadam alone, convergence suffers when BD is removed.",
            printed="Figure 5",
            ours=f"The first epoch's loss changes by {_with_error(harm)}",
            rule=f"It is higher without BD {margin}",
            on_stand_in=_clear(harm),
        ),
        _claim(
            id="R-vadam-samples",
            claim="Vadam does badly for want of Monte Carlo samples.",
            printed="Conjectured; only one sample was tried",
            ours=f"{samples} samples change the held-out log-likelihood by {_with_error(more)}",
            rule=f"The full network improves {margin}",
            on_stand_in=_clear(more),
        ),
        _claim(
            id="R-vadam-regularises",
            claim="Added to Flipout, Vadam acts as a regulariser.",
            printed="Full network: 7.73 against 8.19",
            ours=f"It changes the held-out log-likelihood by {_with_error(both)}",
            rule=f"Averaged over the four networks, Both beats Flipout {margin}",
            on_stand_in=_clear(both),
        ),
    ]


def _with_error(gap: pd.Series) -> str:
    return f"{gap['gap']:+.2f} nats a row (standard error {gap['se']:.2f})"


def _clear(gap: pd.Series) -> str:
    return outcome(gap["gap"] > 2 * gap["se"], gap["gap"] > 0)
