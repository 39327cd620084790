/* The clock of the STM32L4R5 as pqm4 benchmarks it: 20 MHz from the internal oscillator through the
 * PLL, with no wait states and with the flash's caches on. */
#include "cortex_m.h"

#define RCC_CR REGISTER32(0x40021000)
#define RCC_CFGR REGISTER32(0x40021008)
#define RCC_PLLCFGR REGISTER32(0x4002100C)
#define RCC_AHB2ENR REGISTER32(0x4002104C)
#define RCC_CRRCR REGISTER32(0x40021098)
#define FLASH_ACR REGISTER32(0x40022000)
#define RNG_CR REGISTER32(0x50060800)

enum { CR_HSION = 1 << 8, CR_HSIRDY = 1 << 10, CR_PLLON = 1 << 24, CR_PLLRDY = 1 << 25 };
enum { PLL_FROM_HSI = 2, PLL_TIMES_10 = 10 << 8, PLL_R_ENABLE = 1 << 24, PLL_R_OVER_8 = 3 << 25 };
enum { CFGR_SW_PLL = 3, CFGR_SWS = 0xC };
enum { ACR_PRFTEN = 1 << 8, ACR_ICEN = 1 << 9, ACR_DCEN = 1 << 10 };
enum { CRRCR_HSI48ON = 1, AHB2_RNG = 1 << 18, CR_RNGEN = 4 };

void board_init(void)
{
    RCC_CRRCR |= CRRCR_HSI48ON; /* the clock of the random number generator */
    RCC_AHB2ENR |= AHB2_RNG;
    FLASH_ACR = ACR_PRFTEN | ACR_ICEN | ACR_DCEN;
    RCC_CR |= CR_HSION;
    WAIT_UNTIL(RCC_CR & CR_HSIRDY);
    RCC_PLLCFGR = PLL_FROM_HSI | PLL_TIMES_10 | PLL_R_ENABLE | PLL_R_OVER_8;
    RCC_CR |= CR_PLLON;
    WAIT_UNTIL(RCC_CR & CR_PLLRDY);
    RCC_CFGR |= CFGR_SW_PLL;
    WAIT_UNTIL((RCC_CFGR & CFGR_SWS) == CFGR_SWS);
    RNG_CR = CR_RNGEN;
}
