CFLAGS = -O3

signals: main.o filter.o statistics.o
	$(CC) $(CFLAGS) -o $@ $^ -lm

main.o filter.o statistics.o: signals.h
