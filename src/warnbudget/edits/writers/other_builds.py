"""Leaving a site whose edit is right here, but may be wrong under an #if branch that no lane takes.

With `#if BIG`, `long n;`, `#else`, `int n;`, a cast of `n = size` to `int` passes the proof on a lane without
BIG. It would then truncate in a build with BIG.
"""

from warnbudget.edits.writers.request import EditRequest, NoEdit
from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import Branch, Conditional


def require_same_declarations(request: EditRequest, part: range) -> None:
    """Raise NoEdit if two branches of an #if declare a name of this part differently."""
    outline = request.file.outline
    names = {outline.text(index) for index in part if outline.is_word(index)}
    site = request.file.tokens[request.token].start
    for file in request.files:
        blocks = [
            block
            for block in file.conditionals
            if len(block.branches) > 1 and not (file is request.file and block.branch_at(site))
        ]
        for name in (name for name in names if blocks and name in file.text):
            declarations = file.declarations.of(name)
            if any(_differ(file, declarations, block) for block in blocks):
                raise NoEdit("another #if branch declares a name in the statement with another type")


def _differ(file: SourceFile, declarations: list[range], block: Conditional) -> bool:
    by_branch: dict[Branch, set[tuple[str, ...]]] = {}
    for declaration in declarations:
        branch = block.branch_at(file.tokens[declaration.start].start)
        if branch and not _is_local_to(branch, file, declaration.start):
            by_branch.setdefault(branch, set()).add(tuple(file.outline.texts(declaration)))
    return len(set(map(frozenset, by_branch.values()))) > 1


def _is_local_to(branch: Branch, file: SourceFile, index: int) -> bool:
    """Whether the token is in a function that starts inside the branch, so that other code cannot see it."""
    heads = (head for head in file.outline.heads(index) if head)
    return any(
        file.tokens[head.start].start > branch.opening.end and "(" in file.outline.texts(head)
        for head in heads
    )


def require_same_base_function(request: EditRequest, name: str, class_head: range) -> None:
    """Raise NoEdit if an #if decides on the class's bases, or on whether one has a virtual of this name."""
    file, tokens = request.file, request.file.tokens
    bases_vary = file.has_conditional_between(tokens[class_head.start].start, tokens[class_head.stop].start)
    conditions = set(map(_condition, file.branches_at(tokens[request.token].start)))
    if bases_vary or any(_conditions_of_virtuals(other, name) - conditions for other in request.files):
        raise NoEdit("the base class has the function only under an #if, so it may not always override")


def _conditions_of_virtuals(file: SourceFile, name: str) -> set[tuple[str, str]]:
    """The #if branches inside a class that hold a virtual function of this name."""
    conditions: set[tuple[str, str]] = set()
    for declaration in file.declarations.of(name) if name in file.text else ():
        class_body = next(file.outline.parents(declaration.start), None)
        if class_body is not None and "virtual" in file.outline.texts(declaration):
            branches = file.branches_at(file.tokens[declaration.start].start)
            inner = (branch for branch in branches if branch.opening.start > file.tokens[class_body].start)
            conditions.update(map(_condition, inner))
    return conditions


def _condition(branch: Branch) -> tuple[str, str]:
    return branch.opening.name, branch.opening.text
