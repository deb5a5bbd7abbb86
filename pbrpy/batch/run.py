"""A batch from start to end."""

import logging
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from pbrpy._base import stopping
from pbrpy._base.paths import folded
from pbrpy.backends.cpu import get_threads
from pbrpy.batch import names
from pbrpy.batch.dispatch import finished
from pbrpy.batch.folder import Folder
from pbrpy.batch.gallery import write_gallery
from pbrpy.batch.items import Item, Report, printable, tell_unread
from pbrpy.batch.library import Task, list_library
from pbrpy.batch.plan import make_plan
from pbrpy.batch.sheets import write_sheets
from pbrpy.batch.work import Picture, Settings, cause_of, check_renderer, draw
from pbrpy.loading import previews

_log = logging.getLogger("pbrpy")

# An executor does not say how many workers it has.
_ASSUMED_WORKERS = 64
_TASKS_PER_WORKER = 3


def run(
    paths: Sequence[Path],
    root: Path | None,
    folder: Folder,
    settings: Settings,
    *,
    executor: Executor | None,
    jobs: int | None,
    contact_sheet: bool,
    gallery: bool,
    progress: bool | None,
) -> Report:
    # All are listed before anything is written, since any may have an input in the output folder.
    library = list_library(paths, root, folder, settings)
    if not library:
        places = ", ".join(repr(str(path)) for path in paths)
        unread = folder.manifest.unread
        raise ValueError(
            f"found no materials in {places}{f', only {tell_unread(unread)}' if unread else ''}"
        )
    plan = make_plan(library, paths, folder, settings.suffix)
    del library  # Only the tasks are needed from here on.
    manifest = folder.manifest
    # An earlier run's pages would otherwise go on showing the library as it was.
    gallery |= manifest.owns(names.GALLERY)
    sheets = list(filter(names.SHEETS.fullmatch, (path.name for path in folder.path.iterdir())))
    contact_sheet |= bool(sheets) and all(map(manifest.owns, sheets))
    # A file in the way of these is better found before the work than after it.
    for name in [previews.MANIFEST, *[names.GALLERY] * gallery, *sheets * contact_sheet]:
        folder.check_writable(name)
    manifest.settings = settings.summary()

    tried = _draw_all(plan.tasks, folder, settings, executor, jobs, progress) if plan.tasks else []
    shown = [entry.item for entry in manifest.entries.values() if entry.item.status != "gone"]
    shown.sort(key=lambda item: (folded(item.name), item.file))
    report = Report(
        rendered=[item for item in tried if item.status == "ok"],
        unchanged=plan.unchanged,
        failed=[item for item in tried if item.status != "ok"],
        manifest=folder.path / previews.MANIFEST,
        contact_sheets=write_sheets(folder, shown) if contact_sheet else [],
        gallery=write_gallery(folder, shown) if gallery else None,
        unread=dict(manifest.unread),
    )
    current = {item.file for item in shown if item.status == "ok"} | plan.spared
    current |= {names.GALLERY, *(path.name for path in report.contact_sheets)}
    for name in manifest.files.keys() - current:
        folder.remove(name)
    return report


def _draw_all(
    tasks: list[Task],
    folder: Folder,
    settings: Settings,
    executor: Executor | None,
    jobs: int | None,
    progress: bool | None,
) -> list[Item]:
    """Workers decode, render and encode. This thread alone writes."""
    from tqdm import tqdm

    items = {}
    with ExitStack() as stack:
        if executor is None:
            check_renderer(settings)
            jobs = jobs or get_threads()
            over = threading.Event()
            executor = ThreadPoolExecutor(jobs, "pbrpy-preview", stopping.obey, (over,))
            stack.enter_context(executor)
            stack.callback(over.set)  # Or Ctrl-C would wait for the pictures in progress.

        def submit(task: Task) -> Future[Picture | str]:
            try:
                folder.check_writable(task.entry.item.file)
            except FileExistsError as error:
                refused: Future[Picture | str] = Future()
                refused.set_result(str(error))
                return refused
            return executor.submit(draw, task.found, task.inputs, settings)

        window = _TASKS_PER_WORKER * (jobs or _ASSUMED_WORKERS)
        hidden = None if progress is None else not progress
        bar = stack.enter_context(tqdm(total=len(tasks), unit=" previews", disable=hidden))
        for task, future in stack.enter_context(closing(finished(submit, tasks, window))):
            item = items[task.entry.key] = _store(task, _outcome(future), folder)
            if item.error or item.unsupported or item.blank:
                with bar.external_write_mode(sys.stderr):
                    _log.warning("%s", _complaint(item))
            bar.update()
    return [items[task.entry.key] for task in tasks]


def _outcome(future: Future[Picture | str]) -> Picture | str:
    if future.cancelled():
        raise BrokenExecutor("the executor cancelled its work, so it has probably shut down")
    error = future.exception()
    if isinstance(error, BrokenExecutor):
        raise error
    return future.result() if error is None else cause_of(error)


def _store(task: Task, outcome: Picture | str, folder: Folder) -> Item:
    """An error that every item would meet, such as a full disk, ends the run."""
    item = task.reported(task.entry.item)
    if isinstance(outcome, Picture):
        drawn = item._replace(
            notes=outcome.notes, unsupported=outcome.unsupported, blank=outcome.blank
        )
        entry = task.recorded(drawn)
        try:
            folder.write(item.file, outcome.data, outcome.fingerprint, entry)
            item = drawn
        except FileExistsError as error:
            outcome = str(error)
    if isinstance(outcome, str):
        item = item._replace(status="failed", error=outcome)
        entry = task.recorded(item)
    folder.manifest.entries[entry.key] = entry
    return item


def _complaint(item: Item) -> str:
    problems = (
        item.error and f"failed: {item.error}",
        item.blank and f"is {item.blank}",
        not item.error and item.unsupported and f"unsupported: {', '.join(item.unsupported)}",
    )
    return printable(f"{item.name} ({item.source}) {'; '.join(x for x in problems if x)}")
