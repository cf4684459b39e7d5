package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command.Scope;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A {@link Command} while it is being declared. */
public final class CommandBuilder {
    final String name;
    final String arguments;
    final Set<CommandFlag> flags = EnumSet.noneOf(CommandFlag.class);
    final EnumSet<AclCategory> categories = EnumSet.noneOf(AclCategory.class);
    final List<KeySpec> keySpecs = new ArrayList<>();
    final List<KeySpec> valueKeys = new ArrayList<>();
    Predicate<Request> readsValuesIf = _ -> true;
    @Nullable BiConsumer<ServerCall, NeededValues> otherValues;
    @Nullable Consumer<Request> preparation;
    ExtraAccess reach = ExtraAccess.NOTHING;
    List<Command> counterparts = List.of();
    List<CommandTip> tips = List.of();
    @Nullable Function<Request, KeyUse> keyUse;
    @Nullable OffsetHint offsetHint;
    @Nullable String event;
    Scope scope = Scope.KEYS;
    @Nullable Predicate<Request> locksEveryShardIf;
    @Nullable SecretArguments secrets;
    Predicate<Request> isPassedOn = _ -> false;
    final Set<CommandTrait> traits = EnumSet.noneOf(CommandTrait.class);
    UnaryOperator<Request> fromPeer = UnaryOperator.identity();
    int arity = 1;
    boolean runsWhenSubscribed;
    boolean needsSession;
    boolean runsScript;
    boolean runsAtCeiling;
    String summary = "";
    String difference = "";

    CommandBuilder(String usage) {
        int space = usage.indexOf(' ');
        name = space < 0 ? usage : usage.substring(0, space);
        arguments = usage.substring(name.length()).strip();
    }

    /** Sets the exact number of words, the name included. */
    public CommandBuilder arity(int words) {
        arity = words;
        return this;
    }

    public CommandBuilder minArity(int words) {
        return arity(-words);
    }

    /** Declares that the next argument is a key. */
    public CommandBuilder key(KeyUse use) {
        return keys(new KeySpec.Range(use, keySpecs.size() + 1, 1, 1));
    }

    /** Declares that every argument is a key. */
    public CommandBuilder allKeys(KeyUse use) {
        return keys(new KeySpec.Range(use, 1, KeySpec.ALL, 1));
    }

    public CommandBuilder allKeysButLast(KeyUse use) {
        return keys(new KeySpec.Range(use, 1, KeySpec.ALL_BUT_LAST, 1));
    }

    /** Declares that the arguments are keys and values in turns. */
    public CommandBuilder keyValuePairs(KeyUse use) {
        return keys(new KeySpec.Range(use, 1, KeySpec.ALL, 2));
    }

    public CommandBuilder keys(KeySpec spec) {
        keySpecs.add(spec);
        return spec instanceof KeySpec.Range ? this : flags(CommandFlag.MOVABLEKEYS);
    }

    /** Declares where in the string of its only key a request reads or writes. */
    public CommandBuilder atOffsets(OffsetHint hint) {
        offsetHint = hint;
        return this;
    }

    /** Tells what a request does with its keys, where that depends on its options. */
    public CommandBuilder keyUse(Function<Request, KeyUse> keyUse) {
        this.keyUse = keyUse;
        return this;
    }

    /**
     * Declares that the body reads the string values of the keys just declared, so that any on disk
     * are fetched beforehand.
     */
    public CommandBuilder withValue() {
        valueKeys.add(keySpecs.getLast());
        return this;
    }

    /** As {@link #withValue}, for the requests that pass a test. */
    public CommandBuilder withValueIf(Predicate<Request> test) {
        readsValuesIf = test;
        return withValue();
    }

    /**
     * Takes what names the values that the body reads beyond its keys, as SORT's patterns do. It
     * must change nothing.
     */
    public CommandBuilder readsValues(BiConsumer<ServerCall, NeededValues> finder) {
        otherValues = finder;
        return this;
    }

    /**
     * Takes slow work to do first, with no shard locked. In MULTI it is done as the request is
     * queued.
     */
    public CommandBuilder prepares(Consumer<Request> preparation) {
        this.preparation = preparation;
        return this;
    }

    /** Tells ACL rules what it touches besides its keys and the selected database. */
    public CommandBuilder reaches(ExtraAccess reach) {
        this.reach = reach;
        return this;
    }

    /**
     * Takes the commands of Redis that give the same power. Rules that were written for Redis
     * cannot know this one, so a user who is denied all of them needs a rule that names it.
     */
    public CommandBuilder deniedWith(List<Command> counterparts) {
        this.counterparts = counterparts;
        return this;
    }

    /** Names the keyspace event of its writes, if that is not the command's own name. */
    public CommandBuilder notifies(String event) {
        this.event = event;
        return this;
    }

    /** Keeps words out of the command logs and MONITOR. */
    public CommandBuilder hides(SecretArguments secrets) {
        this.secrets = secrets;
        return this;
    }

    public CommandBuilder locks(Scope scope) {
        this.scope = scope;
        return this;
    }

    /**
     * Has every shard locked for the requests that pass a test, and only their keys' shards for the
     * rest.
     */
    public CommandBuilder locksEveryShardIf(Predicate<Request> test) {
        locksEveryShardIf = test;
        return this;
    }

    public CommandBuilder flags(CommandFlag... more) {
        flags.addAll(List.of(more));
        return this;
    }

    public CommandBuilder fast() {
        return flags(CommandFlag.FAST);
    }

    /**
     * Declares that the command is refused at {@code maxmemory}, as Redis's flag {@code denyoom}
     * says. A write that declares nothing about growth is still assumed to add data: it runs on a
     * full server until the reserve above {@code maxmemory} is used up.
     */
    public CommandBuilder grows() {
        return flags(CommandFlag.DENYOOM);
    }

    /** Declares that the write adds no data, and so runs however full the server is. */
    public CommandBuilder neverGrows() {
        runsAtCeiling = true;
        return this;
    }

    /**
     * Declares that some of the write's requests only remove, and that for the others its body asks
     * {@link MemoryBudget#hasReserve}.
     */
    public CommandBuilder checksOwnGrowth() {
        return neverGrows();
    }

    /**
     * Declares that a primary passes the command on although it is no write. It is then paused as a
     * write is.
     */
    public CommandBuilder passedOn() {
        isPassedOn = _ -> true;
        return this;
    }

    /**
     * Declares that the command runs a script, whose writes are refused one by one where a write
     * would be.
     *
     * @param asks whether a request's script may write, by its flags
     */
    public CommandBuilder runsScript(Predicate<Request> asks) {
        runsScript = true;
        isPassedOn = asks;
        return this;
    }

    /** Allows the command while the data is loading or stale, since it does not depend on that. */
    public CommandBuilder evenWhileLoading() {
        return flags(CommandFlag.LOADING, CommandFlag.STALE);
    }

    /** Declares that the command changes only the client's own state. */
    public CommandBuilder ownState() {
        return evenWhileLoading().flags(CommandFlag.NOSCRIPT, CommandFlag.ALLOW_BUSY);
    }

    /**
     * Declares that the command's only effect is on later commands of the same client, so the
     * embedded API refuses it outside a session.
     */
    public CommandBuilder needsSession() {
        needsSession = true;
        return this;
    }

    public CommandBuilder admin() {
        return flags(CommandFlag.ADMIN, CommandFlag.NOSCRIPT)
                .in(AclCategory.ADMIN, AclCategory.DANGEROUS);
    }

    /** Declares that the command may wait for a key, by {@link Call#tryOrBlock}. */
    public CommandBuilder blocking() {
        return flags(CommandFlag.BLOCKING).in(AclCategory.BLOCKING);
    }

    public CommandBuilder pubsub() {
        return flags(CommandFlag.PUBSUB).in(AclCategory.PUBSUB);
    }

    /** Lets a RESP2 subscriber send the command, whose reply cannot be taken for a message. */
    public CommandBuilder evenWhenSubscribed() {
        runsWhenSubscribed = true;
        return this;
    }

    public CommandBuilder in(AclCategory... more) {
        categories.addAll(List.of(more));
        return this;
    }

    public CommandBuilder tips(CommandTip... tips) {
        this.tips = List.of(tips);
        return this;
    }

    public CommandBuilder summary(String summary) {
        this.summary = summary;
        return this;
    }

    public CommandBuilder differs(String difference) {
        this.difference = difference;
        return this;
    }

    public CommandBuilder is(CommandTrait trait) {
        traits.add(trait);
        return this;
    }

    /** Takes what turns the form that a peer logs into the one that the body reads. */
    public CommandBuilder fromPeer(UnaryOperator<Request> conversion) {
        fromPeer = conversion;
        return this;
    }

    /** Finishes a command on data. */
    public Command runs(Consumer<Call> body) {
        return new Command(this, body);
    }

    /**
     * Finishes a command that needs the client's session, or more of the server than its database.
     */
    public Command runsWithServer(Consumer<ServerCall> body) {
        return new Command(this, body);
    }

    /** Finishes a command that is only a name for its subcommands. */
    public Command container() {
        return minArity(2)
                .runs(
                        _ -> {
                            throw CommandException.wrongArity(name);
                        });
    }
}
