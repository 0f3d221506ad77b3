// Stops a program whose result could depend on which of the engine's queues is the quicker.
//
// It sees only the CPU's stores, in their order, and the memory that they point to. Two commands that touch a
// slot, one of them to write it, must be ordered: by their queue, by a WAIT, or by a wait of the CPU's, which
// the driver announces with a store to `status`. So the verdict is the same at any speed, and on a board.
#pragma once

#include "timeline.h"

#include <fstream>
#include <optional>
#include <tuple>
#include <utility>

class Races {
  public:
    // `names` is a file with a line for each call that a kernel makes: tag, first, last and name.
    Races(VerilatedContext &context, const std::string &names) : ram_(context) {
        std::ifstream file(names);
        unsigned tag, first, last;
        for (std::string name; file >> tag >> first >> last >> name;) {
            std::string &known = names_[{tag, first, last}];
            known += known.empty() ? name : " or " + name;
        }
    }

    // Looks at one cycle of the system's clock. Throws a Failure at a race.
    template <typename Soc> void watch(const Soc &soc) {
        if (soc.button || soc.restart) {
            wipe();
        } else if (soc.store_valid && engine::QUEUES != 0) {
            store(soc.store_address, soc.store_data);
        }
    }

    Timeline *timeline = nullptr; // which is told of each command

  private:
    enum Waited : uint32_t { FOR_ALL = 1, FOR_TRANSFERS = 2 }; // as in firmware/runtime/engine_host.h

    struct Command {
        unsigned queue = 0;
        uint64_t number = 0; // from 1 on its queue; 0 is no command
        uint32_t word = 0, tag = 0;
        bool listed = false;
    };

    struct Touch {
        Command by;
        unsigned base = engine::BASE_CONSTANT;
    };

    struct Slot {
        Touch written;
        std::array<Touch, TRANSFERS + 1> read; // by each queue's latest
    };

    // Memory that the DMA may read until the CPU knows that `until` has ended.
    struct Lent {
        uint32_t begin, end;
        Clock until;
        std::optional<Command> transfer; // or else it is a list
    };

    // All that a wipe forgets. After a fault the engine runs nothing, so nothing is judged.
    struct Work {
        Order order;
        std::vector<Slot> slots = std::vector<Slot>(engine::SLOTS);
        std::vector<Lent> lent;
        uint32_t loop = 0, high = 0;
        bool faulted = false;
    };

    // The operands of a kernel, with the address of the last instruction to read each, or the first to write
    // it.
    struct Footprint {
        std::map<uint32_t, uint32_t> read, written;
        bool legal = true;
    };

    void wipe() {
        work_ = Work();
        if (timeline) {
            timeline->wipe();
        }
    }

    void store(uint32_t address, uint32_t word) {
        using namespace engine;
        if (address == WIPE_REGISTER) {
            wipe();
        } else if (address == SLOTS_REGISTER) {
            slots_ = word;
        } else if (address == ADDRESS_REGISTER) {
            address_ = word;
        } else if (work_.faulted) {
            return;
        } else if (address == LOOP_REGISTER) {
            work_.loop = word;
        } else if (address == HIGH_REGISTER && HIGH_REGISTER != 0) {
            work_.high = word;
        } else if (address == STATUS_REGISTER) {
            cpu_has_waited(word);
        } else if (address == TRANSFER_REGISTER) {
            push(TRANSFERS, word);
        } else if (address - QUEUE0_REGISTER < 4 * QUEUES) {
            end_list();
            push((address - QUEUE0_REGISTER) / 4, word);
        } else if (address - LIST_COUNT0_REGISTER < 4 * QUEUES) {
            list_counts_[(address - LIST_COUNT0_REGISTER) / 4] = word;
        } else if (address == LIST_START_REGISTER) {
            end_list();
            follow_list(word);
        } else {
            require_not_lent(address);
        }
    }

    void cpu_has_waited(uint32_t waited) {
        if (timeline) {
            timeline->cpu_waits(waited == FOR_ALL);
        }
        for (unsigned queue = waited == FOR_ALL ? 0 : TRANSFERS; queue <= TRANSFERS; queue++) {
            work_.order.cpu_waits_for(queue);
        }
        take_back([&](const Lent &lent) { return covers(work_.order.cpu(), lent.until); });
    }

    // The CPU has waited for room in a queue, and none shows until a list has been read to its end.
    void end_list() {
        take_back([](const Lent &lent) { return !lent.transfer; });
    }

    template <typename Test> void take_back(Test returned) {
        work_.lent.erase(std::remove_if(work_.lent.begin(), work_.lent.end(), returned), work_.lent.end());
    }

    void push(unsigned queue, uint32_t word) {
        using namespace engine;
        if (WAIT_WAIT.of(word)) {
            wait(queue, WAIT_QUEUE.of(word), WAIT_TICKET.of(word));
        } else if (queue == TRANSFERS) {
            transfer(word);
        } else {
            call(queue, word, slots_, std::exchange(work_.loop, 0), std::exchange(work_.high, 0), false);
        }
    }

    void wait(unsigned queue, unsigned other, uint32_t ticket) {
        if (other <= TRANSFERS) {
            work_.order.wait(queue, other, ticket);
            if (timeline) {
                timeline->queue(queue, {"", 0, other, static_cast<uint16_t>(ticket)});
            }
        }
    }

    void follow_list(uint32_t begin) {
        using namespace engine;
        Clock until{};
        uint32_t at = begin, queue = 0, loop = 0, high = 0;
        while (!work_.faulted) {
            const uint32_t word = fetch(at);
            if (!LIST_TURN_WAIT.of(word)) {
                join(until,
                     call(queue, word, fetch(at), std::exchange(loop, 0), std::exchange(high, 0), true));
            } else if (!LIST_TURN_TURN.of(word)) {
                loop = LIST_LOOP_LOOP.of(word);
            } else if (LIST_TURN_END.of(word)) {
                return work_.lent.push_back({begin, at, until, std::nullopt});
            } else if (const unsigned other = LIST_TURN_OTHER.of(word);
                       (queue = LIST_TURN_QUEUE.of(word)) != other) {
                wait(queue, other, list_counts_[other] + LIST_TURN_TICKET.of(word));
            } else if (LIST_TURN_HIGH.of(word)) {
                high = LIST_TURN_TICKET.of(word);
            }
        }
    }

    const Clock &call(unsigned queue, uint32_t word, uint32_t slots, uint32_t loop, uint32_t high,
                      bool listed) {
        using namespace engine;
        const Clock &clock = work_.order.add(queue);
        const Command command{queue, clock[queue], word, SLOT_LIST_TAG.of(slots), listed};
        const Footprint &footprint = footprint_of(CALL_FIRST.of(word), CALL_LAST.of(word));
        work_.faulted |= !footprint.legal;
        uint32_t bases[BASE_ARGUMENT + ARGUMENTS] = {};
        uint32_t *const arguments = bases + BASE_ARGUMENT;
        bases[BASE_SCRATCH] = FIRST_SCRATCH + queue * SCRATCH_SLOTS;
        arguments[0] = SLOT_LIST_ARGUMENT0.of(slots) | HIGH_ARGUMENT0.of(high) << SLOT_BITS;
        arguments[1] = SLOT_LIST_ARGUMENT1.of(slots) | HIGH_ARGUMENT1.of(high) << SLOT_BITS;
        arguments[2] = SLOT_LIST_ARGUMENT2.of(slots) | HIGH_ARGUMENT2.of(high) << SLOT_BITS;
        arguments[3] = CALL_ARGUMENT3.of(word) | HIGH_ARGUMENT3.of(high) << SLOT_BITS;
        if (timeline) {
            timeline->queue(queue, {title_of(command), LOOP_MORE.of(loop) + 1});
        }

        const uint32_t strided = LOOP_STRIDED.of(loop), places = strided != 0 ? LOOP_MORE.of(loop) + 1 : 1;
        for (uint32_t done = 0; done < places && !work_.faulted; done++) {
            for (const bool writes : {false, true}) {
                for (const auto &[operand, at] : writes ? footprint.written : footprint.read) {
                    const uint32_t base = OPERAND_BASE.of(operand);
                    touch(bases[base] + OPERAND_OFFSET.of(operand), writes, {command, base}, clock);
                }
            }
            if (!work_.faulted && name_of(command) != nullptr) {
                require_apart(command, footprint, bases);
            }
            for (unsigned i = 0; i < ARGUMENTS; i++) {
                arguments[i] += strided >> i & 1 ? LOOP_STRIDE.of(loop) : 0;
            }
        }
        return clock;
    }

    void transfer(uint32_t word) {
        using namespace engine;
        const Clock &clock = work_.order.add(TRANSFERS);
        const Command command{TRANSFERS, clock[TRANSFERS], word};
        const uint32_t kind = TRANSFER_KIND.of(word), target = TRANSFER_TARGET.of(word);
        const uint32_t words = TRANSFER_WORDS.of(word), blocks = TRANSFER_MORE.of(word) + 1;
        work_.faulted |= words == 0;
        if (timeline && !work_.faulted) {
            const char *const name = kind == KIND_KERNELS ? "kernels"
                                     : kind == KIND_LOAD  ? "engine_load"
                                                          : "engine_store";
            timeline->queue(TRANSFERS, {name, kind == KIND_KERNELS ? words : blocks});
        }
        if (kind == KIND_KERNELS) {
            footprints_.clear();
            work_.faulted |= target + words > KERNEL_WORDS;
            for (uint32_t i = 0, at = address_; i < words && !work_.faulted; i++) {
                kernels_[target + i] = fetch(at);
            }
        } else {
            for (uint32_t block = 0; block < blocks; block++) {
                touch(target + block, kind == KIND_LOAD, {command}, clock);
            }
        }
        if (kind != KIND_STORE) {
            const uint32_t end = address_ + 4 * words * blocks;
            take_back(
                [&](const Lent &lent) { return lent.transfer && lent.begin == address_ && lent.end == end; });
            work_.lent.push_back({address_, end, clock, command});
        }
    }

    void touch(uint32_t number, bool writes, const Touch &now, const Clock &clock) {
        work_.faulted |= number >= engine::SLOTS;
        if (work_.faulted) {
            return;
        }
        auto require_ended = [&](const Touch &earlier, bool wrote) {
            if (earlier.by.number > clock[earlier.by.queue]) {
                throw Failure(RACED, "a race on slot " + std::to_string(number) + ": " +
                                         described(earlier, wrote) + ", then " + described(now, writes) +
                                         ", and no ticket makes the second wait for the first");
            }
        };
        Slot &slot = work_.slots[number];
        require_ended(slot.written, true);
        for (size_t queue = 0; writes && queue < slot.read.size(); queue++) {
            require_ended(slot.read[queue], false);
        }
        (writes ? slot.written : slot.read[now.by.queue]) = now;
    }

    // A compiled kernel takes it that what it writes through one pointer spoils nothing that another gives
    // it.
    void require_apart(const Command &command, const Footprint &footprint, const uint32_t *bases) const {
        using namespace engine;
        auto slot_of = [&](uint32_t operand) {
            return bases[OPERAND_BASE.of(operand)] + OPERAND_OFFSET.of(operand);
        };
        for (const auto &[output, written_at] : footprint.written) {
            if (OPERAND_BASE.of(output) < BASE_ARGUMENT) {
                continue;
            }
            for (const auto &[input, read_at] : footprint.read) {
                if (slot_of(input) == slot_of(output) && input != output && written_at < read_at) {
                    throw Failure(RACED,
                                  "an overlap on slot " + std::to_string(slot_of(output)) + ": " +
                                      described({command, OPERAND_BASE.of(output)}, true) +
                                      " before it has read it" + through(OPERAND_BASE.of(input)) +
                                      "; an output may share slots only with a whole input of its type");
                }
            }
        }
    }

    void require_not_lent(uint32_t address) const {
        for (const Lent &lent : work_.lent) {
            if (((address - lent.begin) & ~engine::UNCACHED) < lent.end - lent.begin) {
                throw Failure(RACED, "a race on the memory at " + hex(address) + ": " +
                                         (lent.transfer ? described(*lent.transfer) : "engine_replay") +
                                         " reads it, then the CPU writes it, with no engine_store or "
                                         "engine_drain between the two");
            }
        }
    }

    const Footprint &footprint_of(uint32_t first, uint32_t last) {
        using namespace engine;
        const auto [found, is_new] = footprints_.try_emplace({first, last});
        Footprint &footprint = found->second;
        for (uint32_t at = first; is_new && at <= last; at++) {
            const uint32_t word = kernels_[at], op = INSTRUCTION_OP.of(word);
            const char *const names = op < std::size(OPERANDS) ? OPERANDS[op] : nullptr;
            footprint.legal &= names != nullptr;
            for (const char name : std::string(names != nullptr ? names : "")) {
                const Field field = name == 'd' ? INSTRUCTION_D : name == 'a' ? INSTRUCTION_A : INSTRUCTION_B;
                footprint.legal &= OPERAND_BASE.of(field.of(word)) < BASE_ARGUMENT + ARGUMENTS;
                for (uint32_t half = 0; half <= (PAIRED_OPS >> op & 1); half++) {
                    if (name == 'd') {
                        footprint.written.try_emplace(field.of(word) + half, at);
                    } else {
                        footprint.read[field.of(word) + half] = at;
                    }
                }
            }
        }
        return footprint;
    }

    // The word of main RAM at `address`, which then moves on.
    uint32_t fetch(uint32_t &address) {
        const uint32_t at = std::exchange(address, address + 4);
        work_.faulted |= !ram_.has(at);
        return ram_.has(at) ? ram_.word(at) : 0;
    }

    // Null unless the command is a call of a kernel that was compiled with this firmware.
    const std::string *name_of(const Command &command) const {
        using namespace engine;
        const auto found =
            names_.find({command.tag, CALL_FIRST.of(command.word), CALL_LAST.of(command.word)});
        return found != names_.end() ? &found->second : nullptr;
    }

    std::string title_of(const Command &command) const {
        if (const std::string *const name = name_of(command)) {
            return *name;
        }
        const bool opens = command.tag == 0 && engine::CALL_FIRST.of(command.word) == 0;
        return opens ? "setting the modulus" : "the kernel with tag " + std::to_string(command.tag);
    }

    static std::string through(unsigned base) {
        return base < engine::BASE_ARGUMENT
                   ? ""
                   : " through pointer " + std::to_string(base - engine::BASE_ARGUMENT + 1);
    }

    std::string described(const Touch &touch, bool writes) const {
        return described(touch.by) + (writes ? " writes it" : " reads it") + through(touch.base);
    }

    std::string described(const Command &command) const {
        using namespace engine;
        const std::string number = std::to_string(command.number);
        if (command.queue == TRANSFERS) {
            const bool stores = TRANSFER_KIND.of(command.word) == KIND_STORE;
            return (stores ? "engine_store (transfer " : "engine_load (transfer ") + number + ")";
        }
        return title_of(command) + " (call " + number + " on queue " + queue_numbers(command.queue) +
               (command.listed ? ", in a list)" : ")");
    }

    const Ram ram_;
    std::map<std::tuple<unsigned, unsigned, unsigned>, std::string> names_;
    std::array<uint32_t, engine::KERNEL_WORDS> kernels_{};
    std::map<std::pair<uint32_t, uint32_t>, Footprint> footprints_;
    std::array<uint32_t, engine::MAX_QUEUES> list_counts_{};
    uint32_t slots_ = 0, address_ = 0;
    Work work_;
};
