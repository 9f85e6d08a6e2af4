//@ title Any order within a line
//@ note On Fermi a request costs one transaction for each line that it touches. Which lane takes which word of a line does not matter.
//@ note Raise the number of lines: the lanes of each are served together, and the lines take turns.
//@ note Whether the whole line or only the wanted banks travel to the lanes is not documented. The count is the same either way.
//@ question The lanes read the 32 words of one line in a scrambled order. How many transactions?
//@ arch sm_20
//@ param lines = 1 in 1..32
float* a;
int t = threadIdx.x;
int word = t * 7 % 32;
int line = t % lines;
a[line * 32 + word];
