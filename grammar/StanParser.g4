// The syntax of Stan 2.39, with the older forms marked "old".
//
// Start-up time shapes this grammar. One token settles every choice but the dangling else, so the generated
// parser is plain switches and builds next to no automaton. Operators form flat chains, which the tree
// builder (compiler/frontend/tree_builder.cpp) groups by precedence. The builder also enforces what is
// better explained in a sentence: the order of the blocks, and the sizes and bounds that each type takes.
parser grammar StanParser;

options { tokenVocab = StanLexer; }

program
  : ('functions' '{' definitions+=function* '}')? blocks+=programBlock* EOF
  ;

programBlock
  : ( kind='data'
    | kind='parameters'
    | transformed='transformed' kind=('data' | 'parameters')
    | kind='model'
    | 'generated' kind='quantities'
    ) body=block
  ;

// Functions

function
  : head=signature (body=block | ';')
  ;

signature
  : ('void' | result=unsizedType) name=IDENTIFIER '(' (formals+=formal (',' formals+=formal)*)? ')'
  ;

formal
  : dataOnly='data'? type=unsizedType name=IDENTIFIER
  ;

unsizedType
  : ('array' rank=dimensions)?
    (name=TYPE_NAME | 'tuple' '(' fields+=unsizedType ',' (fields+=unsizedType (',' fields+=unsizedType)*)? ')')
    oldRank=dimensions?
  ;

dimensions
  : '[' commas+=','* ']'
  ;

// Declarations

declaration
  : type=sizedType names+=declarator (',' names+=declarator)* ';'
  ;

declarator
  : name=IDENTIFIER oldSizes=sizeList? ('=' initial=expression)?
  ;

sizedType
  : ('array' arraySizes=sizeList)?
    ( name=TYPE_NAME ('<' bounds+=bound (',' bounds+=bound)? '>')? sizes=sizeList?
    | 'tuple' '(' fields+=sizedType ',' (fields+=sizedType (',' fields+=sizedType)*)? ')'
    )
  ;

sizeList
  : '[' values=expressionList ']'
  ;

// A bound has no comparisons, since > ends it.
bound
  : name=IDENTIFIER '=' operands+=operand
    (operators+=('+' | '-' | '*' | '/' | '%' | '.*' | './' | '%/%' | '\\') operands+=operand)*
  ;

// Statements

block
  : '{' statements+=statement* '}'
  ;

statement
  : declared=declaration
  | simple=simpleStatement
  | ('profile' '(' STRING ')')? braces=block
  | 'if' '(' value=expression ')' body=statement ('else' otherwise=statement)?
  | 'while' '(' value=expression ')' body=statement
  | 'for' '(' name=IDENTIFIER 'in' value=expression (':' last=expression)? ')' body=statement
  | 'return' value=expression? ';'
  | ('break' | 'continue')? ';'
  ;

// An assignment, `target +=`, a distribution statement, or a call such as print.
simpleStatement
  : left=expression
    ( op=('=' | '+=' | '-=' | '*=' | '/=' | '.*=' | './=' | '<-') right=expression
    | op='~' distribution=IDENTIFIER '(' arguments=expressionList? ')' truncated=truncation?
    )? ';'
  ;

truncation
  : name=IDENTIFIER '[' lower=expression? ',' upper=expression? ']'
  ;

// Expressions

expressionList
  : items+=expression (',' items+=expression)*
  ;

expression
  : operands+=operand
    ( operators+=( '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>='
                 | '+' | '-' | '*' | '/' | '%' | '.*' | './' | '%/%' | '\\')
      operands+=operand
    )*
    ('?' then=expression ':' otherwise=expression)?
  ;

// A power binds tighter than a prefix on its left: -a^-b is -(a^(-b)).
operand
  : prefix=('-' | '+' | '!') inner=operand
  | base=primary suffixes+=suffix* (power=('^' | '.^') inner=operand)?
  ;

suffix
  : '\''
  | DOT_DIGITS
  | '[' indices+=index (',' indices+=index)* ']'
  ;

index
  : first=expression? (colon=':' last=expression?)?
  ;

primary
  : (INTEGER | REAL | DOT_DIGITS | STRING)
  | IDENTIFIER (call='(' (first=expression (',' rest=expressionList | bar='|' rest=expressionList?)?)? ')')?
  | '(' first=expression (comma=',' rest=expressionList?)? ')'
  | '[' rest=expressionList? ']'
  | ARRAY_OPEN rest=expressionList '}'
  ;
