"""The grammars' names for the kinds of node that carry values. Any other node is looked into."""

from stylo_audit.languages.language import words

NAMES = words(
    "identifier name variable_name constant type_identifier package_identifier self this"
    " namespace_identifier shorthand_property_identifier instance_variable global_variable import"
)
TARGETS = NAMES | words(
    "shorthand_property_identifier_pattern field_identifier property_identifier"
)
"""What an assignment or a parameter can bind."""
NUMBERS = words("integer number int_literal integer_literal decimal_integer_literal number_literal")
STRINGS = words(
    "string template_string interpreted_string_literal raw_string_literal string_literal heredoc"
    " encapsed_string verbatim_string_literal interpolated_string_expression nowdoc heredoc_body"
    " bare_string simple_symbol character_literal char_literal rune_literal"
)
COMMANDS = words("subshell shell_command_expression")
"""Strings that are run where they stand."""
STRING_PARTS = ("content", "fragment", "escape_sequence", "nowdoc_string")
STRING_MARKS = ("_start", "_end", "_brace", "_quote", "delimiter")
CHAINS = words("concatenated_string chained_string")
OPERATIONS = words("binary_operator binary_expression binary")
MEMBERS = words(
    "attribute member_expression selector_expression field_expression field_access qualified_name"
    " member_access_expression scoped_identifier qualified_identifier scope_resolution"
    " scoped_type_identifier"
)
SUBSCRIPTS = words(
    "subscript subscript_expression element_reference index_expression array_access"
    " element_access_expression"
)
CALLS = words(
    "call call_expression new_expression method_invocation object_creation_expression"
    " invocation_expression function_call_expression member_call_expression"
    " scoped_call_expression macro_invocation"
)
ARGUMENTS = words(
    "arguments argument_list token_tree template_string generator_expression block do_block"
    " initializer_expression"
)
LISTS = words(
    "list tuple set array string_array array_expression array_initializer initializer_list"
    " literal_value array_creation_expression collection_expression dictionary object hash"
)
PAIRS = words("pair keyword_argument keyed_element array_element_initializer")
ASSIGNMENTS = words(
    "assignment assignment_expression augmented_assignment augmented_assignment_expression"
    " operator_assignment compound_assignment_expr assignment_statement short_var_declaration"
    " var_spec const_spec variable_declarator init_declarator let_declaration let_condition"
    " const_item static_item named_expression resource as_pattern field_definition"
    " public_field_definition for_statement for_in_statement for_in_clause range_clause"
    " enhanced_for_statement for_expression foreach_statement"
)
LOOPS = ("for", "range", "enhanced_for")
"""How the names of those among them start that go through a collection."""
COMPREHENSIONS = words(
    "list_comprehension generator_expression set_comprehension dictionary_comprehension"
)
FUNCTIONS = words(
    "function_definition function_declaration function_expression function_item arrow_function"
    " generator_function_declaration generator_function method_definition method_declaration"
    " constructor_declaration local_function_statement method singleton_method lambda"
    " lambda_expression closure_expression func_literal anonymous_function"
)
RETURNS = words("return_statement return return_expression yield")
IMPORTS = words(
    "import_statement import_from_statement import_spec use_declaration import_declaration"
    " preproc_include mod_item include_expression include_once_expression require_expression"
    " require_once_expression export_statement using_directive"
)
MACROS = words("preproc_arg")
"""The grammar leaves their text unparsed."""
IGNORED = words("comment line_comment block_comment regex type type_annotation")
