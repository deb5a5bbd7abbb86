"""Clears away the scaffolding that pruning leaves, which nobody would have written."""

from collections import Counter
from collections.abc import Iterator

from pbrpy.export.prune import prune
from pbrpy.export.specialize import fold
from pbrpy.export.tree import (
    Block,
    Expression,
    Function,
    Program,
    Rule,
    Statement,
    assigned_in,
    element_type,
    names_a_paper,
    nodes_in,
    renaming,
    rewrite,
    rewrite_block,
    rewrite_function,
    root_of,
    statements_in,
    substituting,
    unused_name,
    variables_of,
)

_AXES = ("x", "y", "z")


def _rewrite_all(program: Program, rule: Rule) -> Program:
    functions = {name: rewrite_function(f, rule) for name, f in program.functions.items()}
    return program._replace(functions=functions)


def _is_plain(value: Expression) -> bool:
    return root_of(value).kind in ("literal", "local", "global")


def _unwrap(program: Program, name: str) -> Program:
    """Replaces a struct of one member with that member."""
    ((member_name, member),) = program.structs[name].members.items()

    def retyped(declared: str) -> str:
        return declared.replace(name, member.type) if element_type(declared) == name else declared

    def skip_member(node: Expression) -> Expression:
        if node.kind == "member" and node.parts[0].type == name:
            return node.parts[0]._replace(type=member.type)
        return node

    functions = {}
    for key, function in program.functions.items():
        variables = variables_of(function)
        holders = [variable.text for variable in variables.values() if variable.type == name]
        if len(holders) == 1 and member_name not in variables:
            function = rewrite_function(function, renaming({holders[0]: member_name}))
        function = rewrite_function(function, skip_member)
        function = rewrite_function(function, lambda node: node._replace(type=retyped(node.type)))
        if function.type == name:
            function = function._replace(type=member.type, lost_its_struct=True)
        functions[key] = function
    structs = {
        key: struct._replace(
            members={k: m._replace(type=retyped(m.type)) for k, m in struct.members.items()}
        )
        for key, struct in program.structs.items()
        if key != name
    }
    return Program(functions, structs, program.entries)


def _unwrap_structs(program: Program) -> Program:
    for name, struct in program.structs.items():
        if len(struct.members) == 1:
            program = _unwrap(program, name)
    return program


def _component(vector: Expression, axis: str) -> Expression:
    if vector.kind == "call" and vector.text == "vec3" and len(vector.parts) == len(_AXES):
        return vector.parts[_AXES.index(axis)]
    return Expression("member", axis, (vector,))


def _only_axis(uses: int, axes: list[str]) -> str | None:
    return axes[0] if len(axes) == uses and len(set(axes)) == 1 and axes[0] in _AXES else None


def _narrow_parameter(program: Program, name: str, position: int) -> Program:
    """Passes one component of a vector, where the function reads no other."""
    function = program.functions[name]
    vector = function.parameters[position]
    nodes = list(nodes_in(function.body))
    axes = [node.text for node in nodes if node.kind == "member" and node.parts == (vector,)]
    if not (axis := _only_axis(nodes.count(vector), axes)):
        return program
    text = unused_name(f"{vector.text}_{axis}", variables_of(function))
    number = Expression("local", text, type="float")

    def use_component(node: Expression) -> Expression:
        is_component = node.kind == "member" and node.parts == (number,)
        return number if node == vector or is_component else node

    def pass_component(node: Expression) -> Expression:
        if node.kind != "call" or node.text != name:
            return node
        parts = (_component(p, axis) if at == position else p for at, p in enumerate(node.parts))
        return node._replace(parts=tuple(parts))

    functions = {**program.functions, name: rewrite_function(function, use_component)}
    return _rewrite_all(program._replace(functions=functions), pass_component)


def _narrow_member(program: Program, owner: str, name: str) -> Program:
    """Stores one component of a vector, where nothing reads another."""

    def is_vector(node: Expression) -> bool:
        return node.kind == "member" and (node.parts[0].type, node.text) == (owner, name)

    def stores(statement: Statement) -> bool:
        return statement.text == "=" and is_vector(statement.expressions[0])

    code = tuple(s for function in program.functions.values() for s in function.body)
    nodes = list(nodes_in(code))
    axes = [node.text for node in nodes if node.kind == "member" and is_vector(node.parts[0])]
    axis = _only_axis(sum(map(is_vector, nodes)) - sum(map(stores, statements_in(code))), axes)
    struct = program.structs[owner]
    if not axis or f"{name}_{axis}" in struct.members:
        return program

    def store_component(block: Block) -> Block:
        return tuple(
            s._replace(expressions=tuple(_component(e, axis) for e in s.expressions))
            if stores(s)
            else s._replace(blocks=tuple(map(store_component, s.blocks)))
            for s in block
        )

    def use_component(node: Expression) -> Expression:
        if node.kind == "member" and is_vector(node.parts[0]):
            return node.parts[0]._replace(text=f"{name}_{axis}", type="float")
        return node

    functions = {
        key: function._replace(body=rewrite_block(store_component(function.body), use_component))
        for key, function in program.functions.items()
    }
    members = dict(
        (f"{key}_{axis}", member._replace(type="float")) if key == name else (key, member)
        for key, member in struct.members.items()
    )
    return program._replace(
        functions=functions, structs={**program.structs, owner: struct._replace(members=members)}
    )


def _narrow_vectors(program: Program) -> Program:
    for name, function in program.functions.items():
        for position, parameter in enumerate(function.parameters):
            if parameter.type == "vec3" and name not in program.entries:
                program = _narrow_parameter(program, name, position)
    for owner, struct in program.structs.items():
        for name, member in struct.members.items():
            if member.type == "vec3":
                program = _narrow_member(program, owner, name)
    return program


def _join(earlier: Statement, later: Statement, joined: Statement) -> Statement:
    return joined._replace(
        comment=earlier.comment + later.comment,
        starts_paragraph=earlier.starts_paragraph or later.starts_paragraph,
    )


def _shorten(block: Block) -> Block:
    """Drops `x = x;`, and joins `T x; x = a;` and `T x = a; return x;`."""
    result: list[Statement] = []
    for statement in block:
        statement = statement._replace(blocks=tuple(map(_shorten, statement.blocks)))
        subject = statement.expressions[:1]
        if statement.text == "=" and statement.expressions == subject * 2:
            continue
        if statement.text == "=" and subject[0].kind == "local":
            uses = [s for s in result if subject[0] in nodes_in((s,))]
            if [(s.kind, s.expressions) for s in uses] == [("declare", subject)]:
                result.remove(uses[0])
                statement = _join(uses[0], statement, Statement("declare", statement.expressions))
        if statement.kind == "return" and result and result[-1].kind == "declare":
            variable, *value = result[-1].expressions
            if value and (variable,) == subject:
                statement = _join(result.pop(), statement, Statement("return", tuple(value)))
        result.append(statement)
    return tuple(result)


def _tidy_variables(function: Function) -> Function:
    body = _shorten(function.body)
    assigned = assigned_in(body)
    for statement in statements_in(body):
        if statement.kind == "declare" and len(statement.expressions) == 2:
            alias, value = statement.expressions
            if value.kind in ("local", "global") and not {alias.text, value.text} & assigned:
                body = rewrite_block(_without(body, statement), substituting({alias.text: value}))
                return _tidy_variables(function._replace(body=body))
    return function._replace(body=body)


def _without(block: Block, unwanted: Statement) -> Block:
    return tuple(
        s._replace(blocks=tuple(_without(inner, unwanted) for inner in s.blocks))
        for s in block
        if s != unwanted
    )


def _inline_forwarders(program: Program) -> Program:
    """Replaces a call with the one expression that is left of its function."""

    def inline(call: Expression) -> Expression:
        callee = program.functions.get(call.text) if call.kind == "call" else None
        if callee is None or [statement.kind for statement in callee.body] != ["return"]:
            return call
        (value,) = callee.body[0].expressions
        uses = Counter(node.text for node in nodes_in(callee.body) if node.kind == "local")
        arguments = {p.text: a for p, a in zip(callee.parameters, call.parts, strict=True)}
        if (
            not (callee.lost_a_branch or callee.lost_its_struct or _is_plain(value))
            or names_a_paper(callee.comment + callee.body[0].comment)
            or any(uses[name] > 1 and not _is_plain(a) for name, a in arguments.items())
        ):
            return call
        return rewrite(rewrite(value, substituting(arguments)), fold)

    return _rewrite_all(program, inline)


def _splice(statement: Statement, callee: Function, taken: set[str]) -> Block:
    """The callee's body, in place of a statement that ends with a call of it."""
    *head, call = statement.expressions
    assigned = assigned_in(callee.body)
    arguments = {p.text: a for p, a in zip(callee.parameters, call.parts, strict=True)}
    (result,) = callee.body[-1].expressions
    # A variable that the callee fills and returns becomes the one that the statement declares.
    is_filled = (
        statement.kind == "declare" and result.kind == "local" and result.text not in arguments
    )
    values = {result.text: head[0]} if is_filled else {}
    copies = []
    for name, variable in variables_of(callee).items():
        if name in values:
            continue
        if name in arguments and name not in assigned and _is_plain(arguments[name]):
            values[name] = arguments[name]
            continue
        values[name] = variable._replace(text=unused_name(name, taken))
        taken.add(values[name].text)
        if name in arguments:
            copies.append(Statement("declare", (values[name], arguments[name])))
    *body, last = rewrite_block(callee.body, substituting(values))
    if statement.kind != "return":
        last = last._replace(
            kind=statement.kind, text=statement.text, expressions=(*head, *last.expressions)
        )
    first, *rest = copies + body + [last] * (not is_filled)
    comment = callee.comment if names_a_paper(callee.comment) else ()
    return (_join(statement._replace(comment=statement.comment + comment), first, first), *rest)


def _splice_into_entry(program: Program, key: str) -> Program:
    """Moves the BRDF that an entry returns into it, and what is left of its preparations."""
    entry = program.functions[key]
    code = tuple(s for function in program.functions.values() for s in function.body)
    calls = Counter(node.text for node in nodes_in(code) if node.kind == "call")
    taken = set(variables_of(entry))

    def spliced(statement: Statement) -> Iterator[Statement]:
        call = statement.expressions[-1]
        callee = program.functions.get(call.text) if call.kind == "call" else None
        if callee and calls[call.text] == 1 and not statement.blocks:
            returns = [s for s in statements_in(callee.body) if s.kind == "return"]
            is_straight = returns == [callee.body[-1]]
            prepares = callee.lost_its_struct or not callee.parameters
            if statement.kind == "return" or (is_straight and prepares):
                yield from _splice(statement, callee, taken)
                return
        yield statement

    body = tuple(part for statement in entry.body for part in spliced(statement))
    return program._replace(functions={**program.functions, key: entry._replace(body=body)})


def _split_structs(program: Program, key: str) -> Program:
    """Gives each member of a struct in an entry a variable, if the struct is never used whole."""
    entry = program.functions[key]
    nodes, taken = list(nodes_in(entry.body)), variables_of(entry)
    parts: dict[Expression, Expression] = {}
    body: list[Statement] = []
    for statement in entry.body:
        variable, *value = statement.expressions
        members = [node for node in nodes if node.kind == "member" and node.parts == (variable,)]
        is_struct = statement.kind == "declare" and variable.type in program.structs
        if value or not is_struct or nodes.count(variable) != len(members) + 1:
            body.append(statement)
            continue
        for member in dict.fromkeys(members):
            name = unused_name(f"{variable.text}_{member.text}", taken)
            parts[member] = Expression("local", name, type=member.type)
            body.append(Statement("declare", (parts[member],)))
    entry = entry._replace(body=rewrite_block(tuple(body), lambda node: parts.get(node, node)))
    return program._replace(functions={**program.functions, key: entry})


def tidy(program: Program) -> Program:
    previous = None
    while program != previous:
        previous = program
        program = _narrow_vectors(_unwrap_structs(prune(program)))
        functions = {name: _tidy_variables(f) for name, f in program.functions.items()}
        program = _inline_forwarders(program._replace(functions=functions))
        for entry in program.entries:
            program = _split_structs(_splice_into_entry(program, entry), entry)
    return program
