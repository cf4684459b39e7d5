package dev.olivine.cluster.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.cluster.plan.Slots;
import dev.olivine.protocol.Request;
import dev.olivine.server.commands.strings.StringReadCommands;
import dev.olivine.server.commands.strings.StringWriteCommands;
import dev.olivine.server.dispatch.api.CommandTable;

import org.junit.jupiter.api.Test;

class RequestSlotsTest {
    private static final int SLOT_OF_B = 3300;

    private final CommandTable commands = new CommandTable();

    RequestSlotsTest() {
        commands.add(StringReadCommands.family());
        commands.add(StringWriteCommands.family());
    }

    @Test
    void onlyKeysDecideTheSlot() {
        assertThat(slotOf("SET", "b", "a")).isEqualTo(SLOT_OF_B);
        assertThat(slotOf("MSET", "{b}1", "x", "{b}2", "y")).isEqualTo(SLOT_OF_B);
    }

    @Test
    void oneKeyOfAnotherSlotIsEnoughWhereverItStands() {
        assertThat(slotOf("MSET", "b", "x", "a", "y")).isEqualTo(RequestSlots.SEVERAL);
        assertThat(slotOf("MGET", "a", "b", "b")).isEqualTo(RequestSlots.SEVERAL);
    }

    @Test
    void aKeylessCommandLeavesATransactionsSlotAsItIs() {
        assertThat(RequestSlots.merge(0, Slots.NONE)).isZero();
        assertThat(RequestSlots.merge(RequestSlots.SEVERAL, Slots.NONE))
                .isEqualTo(RequestSlots.SEVERAL);
    }

    private int slotOf(String... words) {
        Request request = Request.of(words);
        return RequestSlots.of(commands.find(request), request);
    }
}
