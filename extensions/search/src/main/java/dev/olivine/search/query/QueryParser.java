package dev.olivine.search.query;

import dev.olivine.search.query.QueryNode.AllNode;
import dev.olivine.search.query.QueryNode.AndNode;
import dev.olivine.search.query.QueryNode.IgnoredNode;
import dev.olivine.search.query.QueryNode.NotNode;
import dev.olivine.search.query.QueryNode.OptionalNode;
import dev.olivine.search.query.QueryNode.OrNode;
import dev.olivine.search.query.QueryNode.RadiusNode;
import dev.olivine.search.query.QueryNode.WeightNode;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Parses a query by recursive descent. This class has the operators, {@link TermParser} the words
 * and tags, and {@link ClauseParser} the numbers, places and vectors.
 *
 * <p>From dialect 2 on, a space binds more tightly than {@code |}, and {@code -}, {@code ~} and a
 * field's name take one operand. In dialect 1 a run of plain words binds most tightly, then {@code
 * |}, and then a space, and {@code -} and {@code ~} reach as far as the next such sign.
 */
public final class QueryParser {
    public static final int MAX_BYTES = 1 << 20;
    public static final int MAX_DEPTH = 64;

    private final QueryOptions options;
    private final QueryScanner scanner;
    private final TermParser terms;
    private final ClauseParser clauses;

    /** The TEXT fields that a word is looked for in. */
    private List<FieldDefinition> textFields;

    private boolean isInsideField;
    private int depth;

    private QueryParser(String text, IndexDefinition index, QueryOptions options) {
        this.options = options;
        this.scanner = new QueryScanner(text, options);
        this.terms = new TermParser(scanner, index, options);
        this.clauses = new ClauseParser(scanner, index);
        this.textFields =
                index.fields().stream()
                        .filter(
                                field ->
                                        field.type() == FieldType.TEXT
                                                && options.allowsField(field))
                        .toList();
    }

    /** Throws a {@link CommandException} for a query that is not valid for the index. */
    public static ParsedQuery parse(Bytes text, IndexDefinition index, QueryOptions options) {
        if (text.length() > MAX_BYTES) {
            throw CommandException.error("a query can have at most 1 MB");
        }
        String query = Utf8.text(text);
        return query.strip().equals("*")
                ? new ParsedQuery(new AllNode(), null, 0, List.of())
                : new QueryParser(query, index, options).query();
    }

    private ParsedQuery query() {
        scanner.peekOperand();
        QueryNode root = scanner.isAtEnd() ? new IgnoredNode() : expression();
        if (root instanceof AndNode all && all.slop() == AndNode.ANY_SLOP) {
            root = new AndNode(all.children(), options.slop(), all.inOrder() || options.inOrder());
        }
        ParsedQuery query = clauses.finish(root);
        scanner.peekOperand();
        if (!scanner.isAtEnd()) {
            throw scanner.syntaxError();
        }
        return query;
    }

    private QueryNode expression() {
        return scanner.isFirstDialect()
                ? intersection(this::unionOfOperands, "")
                : union(() -> intersection(this::operand, ""));
    }

    private QueryNode unionOfOperands() {
        return union(this::operand);
    }

    private QueryNode union(Supplier<QueryNode> part) {
        List<QueryNode> children = new ArrayList<>();
        do {
            children.add(part.get());
        } while (scanner.peekOperand() == '|' && scanner.accept("|"));
        return TermParser.join(children, OrNode::new);
    }

    /**
     * Reads parts up to the end of a group, or up to one that starts with any of some characters.
     */
    private QueryNode intersection(Supplier<QueryNode> part, String ends) {
        List<QueryNode> children = new ArrayList<>();
        char next;
        do {
            children.add(part.get());
            next = scanner.peekOperand();
        } while (!scanner.isAtEnd() && "|)=".indexOf(next) < 0 && ends.indexOf(next) < 0);
        return TermParser.join(children, AndNode::new);
    }

    private QueryNode operand() {
        int outerDepth = depth;
        descend();
        QueryNode node = bareOperand();
        while (scanner.accept("=>", "{")) {
            descend();
            for (Map.Entry<String, String> attribute : clauses.attributes().entrySet()) {
                node = withAttribute(node, attribute.getKey(), attribute.getValue());
            }
        }
        depth = outerDepth;
        return node;
    }

    private void descend() {
        scanner.countPart();
        if (++depth > MAX_DEPTH) {
            throw CommandException.error("a query can nest at most " + MAX_DEPTH + " levels");
        }
    }

    private QueryNode bareOperand() {
        scanner.peekOperand();
        if (scanner.accept("(")) {
            QueryNode group = expression();
            scanner.expect(")");
            return group;
        } else if (scanner.accept("-")) {
            return signed(NotNode::new);
        } else if (scanner.accept("~")) {
            return signed(OptionalNode::new);
        } else if (scanner.isAt("@")) {
            return fieldOperand();
        } else if (!scanner.isFirstDialect() && scanner.accept("ismissing", "(")) {
            return clauses.missing();
        }
        return terms.text(textFields);
    }

    private QueryNode signed(UnaryOperator<QueryNode> sign) {
        QueryNode child =
                scanner.isFirstDialect() ? intersection(this::unionOfOperands, "-~\"") : operand();
        return child instanceof IgnoredNode ? child : sign.apply(child);
    }

    private QueryNode fieldOperand() {
        if (isInsideField && !scanner.isFirstDialect()) {
            throw scanner.syntaxError();
        }
        scanner.expect("@");
        List<String> names = new ArrayList<>(List.of(scanner.name()));
        while (scanner.accept("|")) {
            scanner.countPart();
            names.add(scanner.name());
        }
        if (names.size() == 1 && !scanner.isAt(":") && !scanner.isFirstDialect()) {
            return clauses.comparison(names.getFirst());
        }
        scanner.expect(":");
        if (names.size() == 1 && scanner.accept("[")) {
            return clauses.bracketed(names.getFirst());
        } else if (names.size() == 1 && scanner.accept("{")) {
            return terms.tags(clauses.field(names.getFirst(), FieldType.TAG));
        }
        List<FieldDefinition> outerFields = textFields;
        boolean wasInsideField = isInsideField;
        textFields =
                names.stream()
                        .map(name -> clauses.field(name, FieldType.TEXT))
                        .flatMap(Stream::ofNullable)
                        .filter(options::allowsField)
                        .distinct()
                        .toList();
        isInsideField = true;
        QueryNode node = scanner.isFirstDialect() ? unionOfOperands() : operand();
        textFields = outerFields;
        isInsideField = wasInsideField;
        return node;
    }

    private QueryNode withAttribute(QueryNode node, String name, String value) {
        double number = SearchArguments.number(Utf8.bytes(value));
        boolean isTrue = value.equalsIgnoreCase("true") || value.equals("1");
        boolean isBoolean = isTrue || value.equalsIgnoreCase("false") || value.equals("0");
        if (node instanceof WeightNode weighted) {
            return name.equals("weight")
                    ? withAttribute(weighted.child(), name, value)
                    : new WeightNode(
                            withAttribute(weighted.child(), name, value), weighted.weight());
        } else if (name.equals("weight") && number >= 0 && Double.isFinite(number)) {
            return node instanceof IgnoredNode ? node : new WeightNode(node, number);
        } else if (node instanceof RadiusNode range) {
            return new RadiusNode(range.clause().with(name, value), range.radius());
        } else if (name.equals("slop") && number >= -1 && number == (int) number) {
            return node instanceof AndNode all
                    ? new AndNode(all.children(), (int) number, all.inOrder())
                    : node;
        } else if (name.equals("inorder") && isBoolean) {
            return node instanceof AndNode all
                    ? new AndNode(all.children(), all.slop(), isTrue)
                    : node;
        } else if (name.equals("phonetic") && isBoolean) {
            if (isTrue) {
                throw SearchArguments.unsupported("PHONETIC");
            }
            return node;
        }
        throw SearchArguments.refusal("Invalid attribute or value: %s", name + " " + value);
    }
}
