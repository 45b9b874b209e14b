"""The records that an attack is tried on: equally many that were in the data and that were not."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from sottovoce.core.errors import InputError
from sottovoce.files.frames import LINE, Source, name_of, numbered_frames
from sottovoce.records.columns import Column
from sottovoce.records.schema import Schema
from sottovoce.records.units import unit_ids

FEWEST, MOST = 20, 2000


def draw_candidates(
    members: Source,
    others: Source,
    schema: Schema,
    columns: Sequence[Column],
    usable: Callable[[pl.DataFrame], pl.Series] | None = None,
) -> pl.DataFrame:
    """Lines and values: members, then non-members, each in random order. A unit gives its first row."""

    samples = []
    for source in (members, others):
        sample, lots, rng = None, np.empty(0), np.random.default_rng(0)
        seen: set[str] = {""}
        for frame in numbered_frames(source, schema.wanted(columns)):
            if schema.unit_column is not None:
                units = unit_ids(frame[schema.unit_column])
                frame = frame.filter(
                    units.is_first_distinct()
                    & pl.Series([unit not in seen for unit in units], dtype=pl.Boolean)
                )
                seen.update(units)
            frame = frame.filter(usable(frame)) if usable else frame
            lots = np.append(lots, rng.random(frame.height))
            kept = np.argsort(lots)[:MOST]
            sample, lots = (frame if sample is None else pl.concat([sample, frame]))[kept], lots[kept]
        if sample is None or sample.height < FEWEST:
            raise InputError(f"{name_of(source)} has fewer than {FEWEST} usable records. See `table check`.")
        samples.append(sample)
    size = min(sample.height for sample in samples)
    return pl.concat(
        sample.head(size).select(
            pl.col(LINE).cast(pl.Int64),
            *(column.read(sample[column.name].head(size)).alias(column.name) for column in columns),
        )
        for sample in samples
    )
