"""The data files of the episode browser, which hold what is shown of each trial, in chunks."""

import io
import json
import zlib
from collections.abc import Iterator
from itertools import islice

from warehouse.reports.site.flight_views import flight_views, prompt_texts
from warehouse.reports.site.frames import FrameWriter
from warehouse.reports.site.index import EpisodeIndex
from warehouse.reports.site.overview import Overview
from warehouse.reports.site.trial_views import ShownTrial, TrialViews

CHUNK_EPISODES = 40
_DIRECTORY_EPISODES = 2000  # about how many addresses a file of the directory holds


def write_episodes(overview: Overview, frames: FrameWriter) -> None:
    """Write the list of all selected trials, their chunks, and a directory of those.

    The directory says which chunk holds an address, so that a link opens without the list. Only a
    batch of trials is in memory at a time.
    """
    draft, scope = overview.draft, overview.scope
    index, prompts = EpisodeIndex(overview), prompt_texts(overview.snapshot)
    files = 1 + (scope.scored + scope.unscored).total() // _DIRECTORY_EPISODES
    directory = [io.BytesIO() for _ in range(files)]
    trials, number = _shown_trials(overview, frames), 0
    while chunk := list(islice(trials, CHUNK_EPISODES)):
        draft.write_script(
            f"data/episodes-{number}",
            rows=index.add(chunk, number),
            episodes={each.address: each.view for each in chunk},
            prompts={key: prompts[key] for each in chunk if (key := each.view.get("prompt"))},
        )
        for each in chunk:
            file = directory[zlib.adler32(each.address.encode()) % files]
            file.write(f",[{json.dumps(each.address)},{number}]".encode())
        number += 1
    for number, file in enumerate(directory):
        pairs = json.loads(b"[%b]" % file.getvalue()[1:])
        draft.write_script(f"data/directory-{number}", chunks=pairs)
    index.write(directory_files=files)


def _shown_trials(overview: Overview, frames: FrameWriter) -> Iterator[ShownTrial]:
    scope, views = overview.scope, TrialViews(overview)
    if with_paths := scope.sources_with("positions"):
        yield from flight_views(views, frames)
    for source in sorted(set(scope.scored + scope.unscored) - set(with_paths)):
        yield from views.described(source)
