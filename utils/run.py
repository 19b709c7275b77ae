#!/usr/bin/env python3
"""Run a recipe, from recordings to a table of error rates.

Stages that are current are skipped. Those whose inputs or settings changed are redone.
"""

from pathlib import Path

from ulimi.cli.console import new_parser, run_main
from ulimi.cli.options import add_shared_options, jobs_from, settings_from
from ulimi.cli.recipe import read_recipe
from ulimi.cli.runner import Runner
from ulimi.errors import UlimiError


def main() -> None:
    parser = new_parser(__file__, __doc__)
    parser.add_argument("recipe", nargs="?", default="demo", metavar="RECIPE", help="a folder in egs/ (demo)")
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="the corpus; it is only read")
    parser.add_argument("--work", type=Path, metavar="DIR", help="where everything is written (work/RECIPE)")
    parser.add_argument("--stage", metavar="N|NAME", help="run this stage again, and go on from there")
    parser.add_argument("--stop-stage", metavar="N|NAME", help="stop after this stage")
    parser.add_argument("--systems", default="", metavar="A,B", help="only these systems, and what they need")
    parser.add_argument("--cmd", choices=["local"], default="local", help="where jobs run")
    parser.add_argument("--list", action="store_true", help="list the stages")
    parser.add_argument("--dry-run", action="store_true", help="say what would run, and why")
    add_shared_options(parser)
    arguments = parser.parse_args()

    recipe = read_recipe(arguments.recipe)
    settings = settings_from(arguments, recipe.folder / "conf.yaml")
    if arguments.list:
        plan = recipe.plan(Path(), Path(), settings)
        usual = {stage.name for stage, _ in plan.select([], None, None)}
        for stage in plan.stages:
            print(f"{stage.number:>3}  {stage.name:<23}{stage.summary}{'' if stage.name in usual else ' (on request)'}")
        return
    corpus = arguments.corpus or recipe.corpus
    if corpus is None:
        raise UlimiError(f"the {recipe.folder.name} recipe needs --corpus DIR; docs/recipes.md says what goes in it")
    work = (arguments.work or Path("work", recipe.folder.name)).resolve()
    if not corpus.is_dir():
        raise UlimiError(f"--corpus {corpus}: there is no such folder")
    if corpus.resolve().is_relative_to(work):
        raise UlimiError("the corpus is only read, so it cannot be the work folder or lie in it; give another --work")
    plan = recipe.plan(corpus.resolve(), work, settings)
    runner = Runner(plan, work, arguments.stage, arguments.stop_stage, arguments.systems.replace(",", " ").split())
    if arguments.dry_run:
        runner.dry_run(arguments.nj)
    else:
        runner.run(jobs_from(arguments))
        print(f"\nThe figures are in {work / 'results.json'}", *runner.notes, *recipe.closing, sep="\n")


if __name__ == "__main__":
    run_main(main)
